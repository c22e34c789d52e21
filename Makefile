PYTHON ?= python3
BIN := .venv/bin

CATALOGS := $(wildcard src/fewlabel/messages/locales/*/LC_MESSAGES/*.po)

.PHONY: demo test lint docs pictures catalogs

demo: .venv/.has-core
	$(BIN)/fewlabel demo

test: .venv/.has-test
	$(BIN)/pytest -q -n logical --maxprocesses 4

lint: .venv/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes @biomejs/biome@2.6.12 ci

docs: .venv/.has-docs
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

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
