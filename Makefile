PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test test-long test-models test-browser lint docs

demo: $(VENV)/.installed
	@for sample in lexicons/sample-*; do $(BIN)/lexc build -o $$sample || exit; done
	@echo; echo "To search, edit rules and review in a browser: $(BIN)/lexc serve lexicons/sample-en"

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 $(PYTEST_ARGS)

# More rounds of the random tests, and the tests that make many builds or processes.
test-long: $(VENV)/.installed-dev
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 -m long $(PYTEST_ARGS)

# These tests never skip: without their models they fail.
test-models: $(VENV)/.installed-models
	PYTHONPATH=$(abspath $(VENV)/models) $(BIN)/pytest -q -m models $(PYTEST_ARGS)

# Needs `chromium`, and `firefox` or `firefox-esr`, on the path.
test-browser: $(VENV)/.installed-dev
	$(BIN)/python -m pip install --quiet --editable '.[browser]'
	$(BIN)/pytest -q -m browser $(PYTEST_ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

docs: $(VENV)/.installed-docs
	$(BIN)/mkdocs build --strict

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@

$(VENV)/.installed-docs: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[docs]'
	@touch $@

$(VENV)/.installed-models: $(VENV)/.installed-dev
	$(BIN)/python -m pip install --quiet torch==2.13.0 spacy-pkuseg --editable '.[analogy,spacy,stanza]'
	micromamba create --quiet --yes --no-deps --channel conda-forge \
		--prefix $(abspath $(VENV)/models) spacy-model-en_core_web_sm spacy-model-zh_core_web_sm
	@touch $@
