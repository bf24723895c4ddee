# The Python and TypeScript clients, and the checks of all JavaScript. The Makefile includes this once it has set BUF.

PYTHON_BIN   := clients/python/.venv/bin
NODE_BIN     := clients/typescript/node_modules/.bin
PYTHON_TOOLS := clients/python/.venv/installed
NODE_TOOLS   := clients/typescript/node_modules/.package-lock.json
CLIENT_CODE  := clients/python/src/roundtable/v1 clients/typescript/src/gen
CLIENT_DIST  ?= dist

# Starts a recipe that needs a temporary folder.
STAGE = stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT

.PHONY: clients-tools generate-clients lint-clients lint-generated-clients lint-python lint-javascript
.PHONY: dist-clients dist-python dist-typescript

clients-tools: $(PYTHON_TOOLS) $(NODE_TOOLS)

generate-clients: $(BUF) clients-tools
	rm -rf $(CLIENT_CODE)
	$(BUF) generate --template clients/buf.gen.yaml

lint-clients: lint-generated-clients lint-python lint-javascript

lint-generated-clients: $(BUF) clients-tools
	@$(STAGE) && $(BUF) generate --template clients/buf.gen.yaml --output "$$stage" && \
		for dir in $(CLIENT_CODE); do \
			diff -rq -x __pycache__ "$$stage/$$dir" $$dir || { echo "$$dir is out of date: run make generate." >&2; exit 1; }; \
		done

lint-python: $(PYTHON_TOOLS)
	cd clients/python && .venv/bin/ruff check && .venv/bin/ruff format --diff && .venv/bin/mypy

lint-javascript: $(NODE_TOOLS)
	$(NODE_BIN)/eslint --config clients/typescript/eslint.config.js --max-warnings 0 clients/typescript services/console internal/mcptest
	cd clients/typescript && node_modules/.bin/prettier --check --log-level warn *.ts *.js src/*.ts tests
	$(NODE_BIN)/tsc --project clients/typescript
	$(NODE_BIN)/tsc --project services/console

dist-clients: dist-python dist-typescript

dist-python: $(PYTHON_TOOLS)
	$(STAGE) && cp -R LICENSE clients/python/pyproject.toml clients/python/src "$$stage" && \
		$(PYTHON_BIN)/pip wheel --quiet --no-deps --no-build-isolation --wheel-dir "$(CLIENT_DIST)" "$$stage"

dist-typescript: $(NODE_TOOLS)
	mkdir -p "$(CLIENT_DIST)"
	$(STAGE) && cp LICENSE clients/typescript/package.json "$$stage" && \
		$(NODE_BIN)/tsc --project clients/typescript/tsconfig.build.json --outDir "$$stage/dist" && \
		npm pack "$$stage" --loglevel warn --pack-destination "$(CLIENT_DIST)"

$(PYTHON_TOOLS): clients/python/requirements-dev.txt
	python3 -m venv --clear $(@D)
	$(PYTHON_BIN)/pip install --quiet --requirement $<
	touch $@

$(NODE_TOOLS): clients/typescript/package-lock.json
	cd clients/typescript && npm ci --ignore-scripts --no-audit --no-fund
