name: change-review
description: Checks a proposed change against the rules for changes, and files the review once a person approves it.

# Where the model runs. Other providers: anthropic, openai, llamacpp, openai-compatible and more.
# A key is never written here: a provider reads its usual variable, or the one in api_key_env.
models:
  main: {provider: ollama, model: qwen3}

manager:
  instructions: >-
    Use tool_write. Give the task of filing the review last, so that it rests on the accepted findings.

seats:
  - id: rules
    role: Checks the change request against each of the rules for changes
    instructions: List the folder "." and read every file in it. Say of each rule whether the change meets it.
    tools: [workspace__list_directory, workspace__read_text_file]
  - id: capacity
    role: Checks whether the systems can carry the change
    instructions: List the folder "." and read every file in it. Work figures out with calculate.
    tools: [workspace__list_directory, workspace__read_text_file]
  - id: recorder
    role: Files the review
    instructions: >-
      Write the accepted findings and a decision to review.md, in one call. Then deliver one claim, that the review
      was filed, and quote the tool's whole answer.
    tools: [reviews__write_file]

# Two servers, so that the only tool which writes cannot reach the files under review.
mcp_servers:
  workspace:
    command: [npx, --yes, "@modelcontextprotocol/server-filesystem@2026.8.31", "."]
    dir: workspace
    risk: {list_directory: R0, read_text_file: R0}
  reviews:
    command: [npx, --yes, "@modelcontextprotocol/server-filesystem@2026.8.31", "."]
    dir: reviews
    risk: {write_file: R3}

write_policy: confirm_high_risk
