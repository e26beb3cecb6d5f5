VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
CORES ?= 2
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses $(CORES) --dist loadfile
INSTALL := -m pip install --quiet --disable-pip-version-check
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: quickstart install test-quick test test-deployment check benchmarks validation lock schema rulegraph

quickstart: install
	@$(BIN)/snakemake --cores $(CORES) quickstart

install: .venv/installed

.venv/made: .python-version
	@command -v $(PYTHON) >/dev/null || { echo "Python $(VERSION) is needed: make PYTHON=/path/to/it"; exit 1; }
	@$(PYTHON) -m venv --clear .venv
	@touch $@

# pip compiles the bytecode, without which every job would start three times slower.
.venv/installed: .venv/made requirements.lock pyproject.toml
	@echo "Installing into .venv. This takes a few minutes, as CLASS is compiled."
	@$(BIN)/python $(INSTALL) --no-deps --requirement requirements.lock
	@$(BIN)/python $(INSTALL) --no-deps --editable .
	@$(BIN)/python -m compileall -q src/cosmotension
	@touch $@

test-quick: install
	$(PYTEST) --ignore tests/deployment -m "not slow and not integration"

test: install
	$(PYTEST) --ignore tests/deployment -m "not slow"

test-deployment: install
	$(BIN)/pytest tests/deployment

check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

benchmarks: .venv/peers
	$(BIN)/python -m benchmarks

.venv/peers: .venv/installed
	$(BIN)/python $(INSTALL) --editable '.[benchmarks]'
	@touch $@

validation: install
	$(PYTEST) --ignore tests/deployment -m slow
	$(BIN)/python -m validation
	$(BIN)/python -m validation.class_models
	$(BIN)/python -m validation.cmb
	$(BIN)/python -m validation.growth

# pyproject.toml gives the lock, and the lock gives the conda environment's pins. Needs uv.
# `make lock UPGRADE=--upgrade` moves every pin.
COMPILE := uv pip compile --quiet pyproject.toml --python-version $(VERSION) --no-annotate
lock:
	$(COMPILE) --extra test --extra check --universal --fork-strategy fewest $(UPGRADE) \
	    --custom-compile-command "make lock" --output-file requirements.lock
	pins=$$($(COMPILE) --no-header --constraint requirements.lock) && { \
	    sed '/- pip:/q' envs/cosmotension.yaml; echo "$$pins" | sed 's/^/      - /'; \
	} > envs/cosmotension.new && mv envs/cosmotension.new envs/cosmotension.yaml

schema: install
	$(BIN)/python -m cosmotension.pipeline.schema > workflow/schemas/config.schema.yaml

# Needs Graphviz.
rulegraph: install
	$(BIN)/snakemake --rulegraph dot --configfile docs/images/rulegraph.yaml \
	    | dot -Tsvg > docs/images/rulegraph.svg
