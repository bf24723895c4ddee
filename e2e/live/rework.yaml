name: small
description: One seat on a local model of a few billion parameters, with room for one rework.
models:
  main: {provider: llamacpp, model: local, context_window: 6144, max_output_tokens: 600, temperature: 0.6}
seats:
  - {id: researcher, role: Finds the facts and figures that answer the question directly}
quality: {max_reworks: 1}
limits: {max_turns: 3}
