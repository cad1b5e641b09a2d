PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test lint interop soak bench

demo: $(VENV)/demo.stamp
	$(BIN)/pliantd demo

test: $(VENV)/dev.stamp
	$(BIN)/pytest -q -n auto

lint: $(VENV)/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# These two install Debian packages, so their first run needs root.
interop: $(VENV)/interop.stamp
	for server in xandikos cyrus davical sogo; do tests/servers/$$server install || exit; done
	tests/clients/install
	$(BIN)/pytest -q -n auto -m interop

bench: $(VENV)/bench.stamp
	tests/servers/cyrus install
	$(BIN)/python -m benchmarks.daemon $(SIZES)
	$(BIN)/python -m benchmarks.endurance

soak: $(VENV)/dev.stamp
	$(BIN)/python -m benchmarks.soak

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Each stamp records that the extra of its name is installed.
$(VENV)/%.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
