# The Python and TypeScript clients. Paths are from the root of the repository.
version: v2
inputs:
  - directory: proto
    exclude_paths: [proto/roundtable/v1/storage.proto, proto/roundtable/v1/learning_storage.proto]
plugins:
  - local: clients/python/.venv/bin/protoc-gen-py
    out: clients/python/src
    opt: init_files=false
  - local: clients/python/.venv/bin/protoc-gen-connectrpc
    out: clients/python/src
  - local: clients/typescript/node_modules/.bin/protoc-gen-es
    out: clients/typescript/src/gen
    opt: [target=ts, import_extension=js, json_types=true]
