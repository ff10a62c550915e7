PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: run test lint lock

run: .venv/installed
	exec $(BIN)/weblogmine serve --port $(PORT)

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

COMPILE := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
lock: .venv/installed-dev
	$(COMPILE) --extra s3 -o requirements.lock
	$(COMPILE) --all-extras --constraint requirements.lock -o requirements-dev.lock

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	$(BIN)/python -m compileall -q apps weblogmine
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.lock
	$(BIN)/pip install --quiet --requirement requirements-dev.lock
	touch $@
