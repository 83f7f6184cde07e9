PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint schemas

demo: $(VENV)/.runtime
	$(BIN)/waypost demo $(if $(PORT),--port $(PORT))

test: $(VENV)/.dev
	$(BIN)/pytest

lint: $(VENV)/.neural
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

schemas: $(VENV)/.runtime
	$(BIN)/python -m waypost_api.openapi schemas

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Waypost needs Python 3.11 or later: set PYTHON")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev,postgres,cluster]'
	touch $@ $(VENV)/.runtime

# mypy checks the network against torch's own types.
$(VENV)/.neural: $(VENV)/.dev
	$(BIN)/pip install --quiet --editable '.[neural]'
	touch $@
