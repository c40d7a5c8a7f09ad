PYTHON ?= python3
BIN := .venv/bin
WEB_SOURCES := $(shell find client_web -name node_modules -prune -o -name dist -prune -o -type f -print)

.PHONY: run semantic test lint bench proto

# Pass options with ARGS, as in: make run ARGS="--port 8080"
run:
	@$(MAKE) --silent -j2 .venv/runtime client_web/dist/index.html
	@exec $(BIN)/feida serve $(ARGS)

# Adds search by meaning: about 2 GB of libraries, and an encoder of 470 MB.
semantic: .venv/semantic
	$(BIN)/feida encoder

test: .venv/dev semantic client_web/node_modules/.dev client_web/dist/index.html
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 $(ARGS)

lint: .venv/dev client_web/node_modules/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd client_web && npm run lint && npm run typecheck

bench: .venv/dev semantic client_web/dist/index.html
	$(BIN)/python -m bench $(ARGS)

proto: .venv/dev
	$(BIN)/python -m grpc_tools.protoc -I. --python_out=. --pyi_out=. protocol/wire.proto

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Feida needs Python 3.11 or newer. Name one with PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/runtime: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Feida's libraries into .venv. The first time can take a few minutes."
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/semantic: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[semantic]'
	@touch .venv/runtime $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev,semantic]'
	@touch .venv/runtime .venv/semantic $@

client_web/node_modules/.runtime: client_web/package-lock.json
	@command -v npm >/dev/null || { echo "Feida needs Node 20 or newer to build its web client."; exit 1; }
	cd client_web && npm ci --omit=dev --loglevel=error --no-audit --no-fund
	@touch $@

client_web/node_modules/.dev: client_web/package-lock.json
	cd client_web && npm ci
	@touch client_web/node_modules/.runtime $@

client_web/dist/index.html: client_web/node_modules/.runtime $(WEB_SOURCES)
	@echo "Building the web client."
	cd client_web && npm run --silent build -- --logLevel warn
