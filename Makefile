PYTHON ?= python3
BIN := .venv/bin
OUT ?= $(if $(VIDEOS),summaries,sample-summaries)
LOCK := requirements-lock.txt
# uv reads none of pip's settings, so it is told pip's mirror, and to trust the system's certificates as pip does.
UV := UV_SYSTEM_CERTS=1 \
	UV_INDEX_URL="$${UV_INDEX_URL:-$${PIP_INDEX_URL:-$$($(BIN)/python -m pip config get global.index-url 2>/dev/null)}}" \
	$(BIN)/uv

.PHONY: install lock summarize lint test test-slow benchmark

install: .venv/installed

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "vidsum needs Python 3.11 or newer: run make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint $(LOCK) uv

.venv/installed: EXTRAS := dev
.venv/installed-to-run: EXTRAS := remote
.venv/installed .venv/installed-to-run: pyproject.toml $(LOCK) | $(BIN)/uv
	@echo "Installing into .venv. It takes a few minutes, and several GB where PyTorch comes with CUDA."
	@$(UV) pip install --quiet --python $(BIN)/python --constraints $(LOCK) --editable '.[$(EXTRAS)]'
	@touch $@

# It keeps the versions that still fit pyproject.toml. `make lock UPGRADE=1` takes the newest.
lock: | $(BIN)/uv
	@$(UV) pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.11 --no-annotate \
		--custom-compile-command 'make lock' --output-file $(LOCK) $(if $(UPGRADE),--upgrade)

summarize: .venv/installed-to-run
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
