PYTHON ?= python3
BIN := .venv/bin

NEWEST ?= 3.14
PYTEST := pytest -q -n logical --maxprocesses 4 --dist worksteal

# Tests start the program many times, and each start would compile it anew.
unexport PYTHONDONTWRITEBYTECODE

CATALOGS := $(wildcard src/fewlabel/messages/locales/*/LC_MESSAGES/*.po)

.PHONY: demo test test-slow test-lowest test-newest lint docs pictures catalogs

demo: .venv/.has-core
	$(BIN)/fewlabel demo

test: .venv/.has-test
	$(BIN)/$(PYTEST) -m "not slow"

test-slow: .venv/.has-test
	$(BIN)/$(PYTEST) -m slow

test-lowest: .venv/.has-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct --editable ".[test]"
	build/lowest/bin/$(PYTEST)

test-newest: .venv/.has-dev
	$(BIN)/uv venv --quiet --clear --python $(NEWEST) build/newest
	$(BIN)/uv pip install --quiet --python build/newest --editable ".[test]"
	build/newest/bin/$(PYTEST)

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes @biomejs/biome@2.6.12 ci

docs: .venv/.has-docs
	$(BIN)/zensical build --strict --clean

pictures: .venv/.has-core
	cd docs/pictures && for script in ../../examples/*.py; do ../../$(BIN)/python $$script || exit 1; done

catalogs: .venv/.has-test
	$(BIN)/python tools/catalogs.py $(LANGUAGE_CODE)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Installing compiles the catalogs.
.venv/.has-%: pyproject.toml $(CATALOGS) | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".$(if $(filter core,$*),,[$*])"
	touch $@
