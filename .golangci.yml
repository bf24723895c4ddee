version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    depguard:
      rules:
        services-stand-alone:
          files: ["**/services/**", "**/pkg/**", "**/internal/**", "!**/pkg/node/**", "!$test"]
          deny:
            - {pkg: github.com/roundtable/roundtable/services, desc: only pkg/node puts services together}
        nothing-imports-its-assembly:
          files: ["**/services/**", "**/pkg/**", "!$test"]
          deny:
            - {pkg: github.com/roundtable/roundtable/pkg/node, desc: a process is assembled last}
            - {pkg: github.com/roundtable/roundtable/internal/cli, desc: a process is assembled last}
        storage-is-below-work:
          files: ["**/pkg/projection/**", "**/pkg/bus/**", "**/pkg/journal/**", "**/pkg/learning/tables/**", "**/pkg/notebook/**", "!$test"]
          deny:
            - {pkg: github.com/roundtable/roundtable/pkg/worker, desc: this is work}
            - {pkg: github.com/roundtable/roundtable/pkg/agent, desc: this is work}
            - {pkg: github.com/roundtable/roundtable/pkg/model, desc: this is work}
            - {pkg: github.com/roundtable/roundtable/pkg/tools, desc: this is work}
            - {pkg: github.com/roundtable/roundtable/pkg/documents, desc: this is work}
            - {pkg: github.com/roundtable/roundtable/pkg/team, desc: this is work}
        the-store-knows-no-domain:
          files: ["**/pkg/eventstore/**", "!$test"]
          deny:
            - {pkg: github.com/roundtable/roundtable, desc: it holds streams and rows of any kind}
        clients-use-the-api:
          files: ["**/internal/cli/**", "**/internal/follow/**", "**/internal/mcpserver/**", "**/internal/terminal/**", "**/services/console/**", "**/pkg/client/**", "**/pkg/consumer/**", "!$test"]
          deny:
            - {pkg: github.com/roundtable/roundtable/pkg/journal, desc: call the API}
            - {pkg: github.com/roundtable/roundtable/pkg/projection, desc: call the API}
            - {pkg: github.com/roundtable/roundtable/pkg/notebook, desc: call the API}
            - {pkg: github.com/roundtable/roundtable/pkg/learning/tables, desc: call the API}
            - {pkg: github.com/roundtable/roundtable/pkg/worker, desc: call the API}
        clients-have-no-store:
          files: ["**/internal/cli/**", "**/internal/follow/**", "**/internal/mcpserver/**", "**/internal/terminal/**", "**/pkg/client/**", "**/pkg/consumer/**", "!$test"]
          deny:
            - {pkg: github.com/roundtable/roundtable/pkg/eventstore, desc: only the console has records of its own}
        pure:
          list-mode: strict
          files: ["**/pkg/run/*.go", "**/pkg/learning/*.go", "**/pkg/evidence/**", "**/pkg/conversation/**", "**/pkg/report/**", "**/pkg/promises/**", "!$test"]
          allow:
            - bytes
            - cmp
            - crypto/sha256
            - embed
            - encoding
            - errors
            - fmt
            - html
            - iter
            - maps
            - math
            - path$
            - regexp
            - slices
            - sort
            - strconv
            - strings
            - sync$
            - time
            - unicode
            - github.com/yuin/goldmark
            - golang.org/x/text
            - google.golang.org/protobuf
            - github.com/roundtable/roundtable/pkg/gen/roundtable/v1$
            - github.com/roundtable/roundtable/pkg/conversation
            - github.com/roundtable/roundtable/pkg/evidence
            - github.com/roundtable/roundtable/pkg/report
            - github.com/roundtable/roundtable/pkg/run$
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
