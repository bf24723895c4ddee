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
          files: ["**/services/**", "**/pkg/**", "!**/pkg/node/**", "!$test"]
          deny:
            - pkg: github.com/roundtable/roundtable/services
              desc: services talk through the bus; only pkg/node puts them together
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
