PYTHON ?= python3
BIN := .venv/bin
OUT ?= $(if $(VIDEOS),summaries,sample-summaries)

.PHONY: install summarize lint test test-slow benchmark

install: .venv/installed

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "vidsum needs Python 3.11 or newer: run make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@echo "Installing into .venv. It takes a few minutes, and several GB where PyTorch comes with CUDA."
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

summarize: install
ifdef VIDEOS
	$(BIN)/vidsum summarize "$(VIDEOS)" --out "$(OUT)"
else
	$(BIN)/python -m benchmarks.sample_archive sample-videos
	$(BIN)/vidsum summarize sample-videos --out "$(OUT)"
endif

# mypy and import-linter do not follow setuptools' package-dir mapping, so they read a tree of links.
build/mypy:
	mkdir -p $@/vidsum
	for name in cli deployments flows tasks; do ln -s ../../../$$name $@/vidsum/$$name; done

lint: install build/mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PYTHONPATH=build/mypy $(BIN)/lint-imports
	$(BIN)/mypy -p vidsum_core -p vidsum -p benchmarks

test: lint
	$(BIN)/pytest -m 'not slow' --numprocesses auto --maxprocesses 4

test-slow: install
	$(BIN)/pytest -m slow

benchmark: install
	$(BIN)/python -m benchmarks "$(VIDEOS)"
