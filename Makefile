# CONTRIBUTING.md says what each target is for.

TOOLS   := $(CURDIR)/.tools
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
LDFLAGS := -s -w -X main.version=$(VERSION)

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
FUZZTIME  ?= 10s
BASELINE  := proto/baseline.binpb

# Only the race detector needs cgo.
export CGO_ENABLED := $(if $(findstring -race,$(TESTFLAGS)),1,0)

BUF       := $(TOOLS)/buf-v1.75.0/buf
LINTER    := $(TOOLS)/golangci-lint-v2.15.0/golangci-lint
GOTESTSUM := $(TOOLS)/gotestsum-v1.13.0/gotestsum
GRPCURL   := $(TOOLS)/grpcurl-v1.9.4/grpcurl
MCP_TESTS := internal/mcptest/node_modules/.package-lock.json

.PHONY: build install dist dist-binaries demo test test-dist test-live fuzz lint breaking baseline generate generate-go
.PHONY: bench cluster secrets simulate chaos screenshot clean

build:
	go build -ldflags '$(LDFLAGS)' -o bin/roundtable ./cmd/roundtable

include clients/clients.mk

install:
	go install -ldflags '$(LDFLAGS)' ./cmd/roundtable
	@echo "Installed $$(go list -f '{{.Target}}' ./cmd/roundtable). If the shell does not find roundtable, add that folder to PATH."

dist:
	rm -rf dist
	$(MAKE) dist-clients
	$(MAKE) dist-binaries

# It needs Go alone. The checksums cover all that dist/ holds.
dist-binaries:
	go run ./internal/dist -version '$(VERSION)' -ldflags '$(LDFLAGS)' $(PLATFORMS)

demo: build
ifeq ($(ROUNDTABLE_MODEL),)
	@echo "ROUNDTABLE_MODEL is not set, so the demo runs with --model offline, which uses no language model." >&2
endif
	bin/roundtable ask "How long did the checkout outage last, and what caused it?" \
		--docs examples/documents --data bin/demo-data $(if $(ROUNDTABLE_MODEL),,--model offline)

# A test that lacks PostgreSQL, Node.js or the public data is left out and listed at the end. In CI that is a failure.
test: $(GOTESTSUM) $(GRPCURL) $(if $(shell command -v npm),$(MCP_TESTS) $(if $(shell command -v python3),clients-tools))
	PATH="$(dir $(GRPCURL)):$$PATH" $(GOTESTSUM) --format-hide-empty-pkg --jsonfile $(TOOLS)/tests.json -- -count=1 -timeout 15m $(TESTFLAGS) ./...
ifneq ($(CI),)
	@if grep '"Action":"skip".*"Test":' $(TOOLS)/tests.json; then echo "No test may be left out in CI." >&2; exit 1; fi
endif

# Apart from make test, because a release build compiles every dependency afresh.
test-dist:
	go test -tags dist -count=1 -timeout 15m -v ./e2e/dist

# Go fuzzes one function at a time. All are tried, and any that fails makes this fail.
fuzz:
	@failed=; for found in $$(git grep --untracked -oE '^func Fuzz[A-Za-z0-9_]*' -- '*_test.go' | sed 's/:func /:/'); do \
		echo "$$found"; \
		go test -C "$$(dirname "$${found%:*}")" -run '^$$' -fuzz "^$${found#*:}\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x -timeout 0 || failed="$$failed $$found"; \
	done; [ -z "$$failed" ] || { echo "Failed:$$failed" >&2; exit 1; }

lint: $(BUF) $(LINTER) breaking lint-clients
	$(BUF) lint
	$(BUF) format --diff --exit-code
	go vet -tags dist,live ./... ./bench/...
	$(LINTER) run --build-tags dist,live ./... ./bench/...
	cd bench/peers && go vet ./... && $(LINTER) run ./...
	GOWORK=off go mod tidy -diff
	@before=$$(find pkg/gen -type f | sort | xargs cat | cksum) && $(MAKE) -s generate-go && \
		[ "$$before" = "$$(find pkg/gen -type f | sort | xargs cat | cksum)" ] || { echo "pkg/gen was out of date." >&2; exit 1; }

breaking: $(BUF)
	@$(BUF) breaking --against $(BASELINE) || { echo "This breaks clients or stored events. If it is meant, run: make baseline" >&2; exit 1; }

baseline: $(BUF)
	$(BUF) build --exclude-source-info -o $(BASELINE)

generate: generate-go generate-clients

generate-go: $(BUF)
	go build -o $(TOOLS)/ google.golang.org/protobuf/cmd/protoc-gen-go connectrpc.com/connect/v2/cmd/protoc-gen-connect-go
	$(BUF) generate

# BENCH passes flags, as in: make bench BENCH="-only sqlite,postgres -rounds 1"
bench: build
	go build -o bin/ ./bench ./bench/stub github.com/nats-io/nats-server/v2
	cd bench/peers && go build -o ../../bin/ ./...
	cd bench && ../bin/bench $(BENCH)

# The topology of docker-compose.yml as local processes, until Ctrl-C. It keeps nothing.
cluster: build
	go build -o bin/ ./deploy/cluster github.com/nats-io/nats-server/v2
	bin/cluster

secrets: .env
.env:
	umask 077 && for name in ROUNDTABLE_TOKEN ROUNDTABLE_NATS_TOKEN POSTGRES_PASSWORD GRAFANA_PASSWORD; do \
		echo "$$name=x$$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"; done > $@

simulate:
	go test ./internal/simulation -count=1 -timeout 30m -run TestSeeds -seeds 10000

chaos:
	go test ./e2e/chaos -count=1 -timeout 60m -v -runs 2000 -faults 100 -seed $(or $(SEED),1)

# A real model through llama.cpp, outside CI. It needs micromamba. MODELS names Hugging Face models to try, in order.
test-live:
	weights=$$(e2e/live/setup.sh $(TOOLS)/live $(MODELS)) && LIVE_WEIGHTS=$$weights LIVE_SERVER=$(TOOLS)/live/env/bin/llama-server \
		go test -tags live -count=1 -timeout 60m -v ./e2e/live

screenshot:
	go test ./e2e/console -run TestScreenshot -count=1 -args -picture $(CURDIR)/docs/console.png

clean:
	rm -rf bin dist $(TOOLS) clients/python/.venv clients/typescript/node_modules clients/typescript/dist

$(BUF):       PACKAGE := github.com/bufbuild/buf/cmd/buf
$(LINTER):    PACKAGE := github.com/golangci/golangci-lint/v2/cmd/golangci-lint
$(GOTESTSUM): PACKAGE := gotest.tools/gotestsum
$(GRPCURL):   PACKAGE := github.com/fullstorydev/grpcurl/cmd/grpcurl
$(BUF) $(LINTER) $(GOTESTSUM) $(GRPCURL):
	GOBIN=$(@D) go install $(PACKAGE)@$(lastword $(subst -, ,$(notdir $(@D))))

$(MCP_TESTS): internal/mcptest/package-lock.json
	npm ci --prefix internal/mcptest --ignore-scripts --no-audit --no-fund
