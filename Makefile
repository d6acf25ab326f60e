PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m uv pip install --quiet --compile-bytecode --python $(BIN)/python
CHOSEN = not lengthy
TRINO ?= .venv-trino

.PHONY: run test test-all bench trino requirements

run: .venv/installed
	$(BIN)/python -m core $(ARGS)

test: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder -m "$(CHOSEN)" $(ARGS)

test-all:
	$(MAKE) test CHOSEN=

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

# Aggregates 50 million rows on a real Trino. Needs micromamba, and 13 GB of memory.
trino: .venv/installed-dev $(TRINO)/bin/trino-server
	$(INSTALL) --requirements pyproject.toml --extra trino --constraints requirements.txt
	BETABOARD_TRINO=$(abspath $(TRINO)) $(BIN)/pytest --capture=no tests/workspace/on_trino.py

# Pins what a host needs, sign-in included, for every platform and Python. ARGS=--upgrade moves the pins on.
requirements: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --extra=auth --quiet --universal --python-version=3.11 --no-annotate \
		--custom-compile-command="make requirements" --output-file=requirements.txt $(ARGS)

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Betaboard needs Python 3.11 or newer. Try: make run PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

# Without sign-in, which a local app never uses.
.venv/installed: requirements.txt pyproject.toml | $(BIN)/uv
	@echo "Installing Betaboard's packages into .venv"
	$(INSTALL) --requirements pyproject.toml --constraints requirements.txt
	@touch $@

.venv/installed-dev: .venv/installed pyproject.toml
	$(INSTALL) --requirements requirements.txt --group dev
	@touch $@

$(TRINO)/bin/trino-server:
	micromamba create --yes --quiet --prefix $(abspath $(TRINO)) --channel conda-forge trino-server=434
