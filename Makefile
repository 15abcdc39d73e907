# make demo | test | bench | reproduce-table4 … table7 | reproduce-fig3 … fig11 | reproduce-all
# Each target installs what it needs into $(VENV). docs/running.md explains the variables.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# Values reach the command through the environment, so that no shell reads a path as code.
VARIABLES := DATASET JOBS RESULTS_DIR CONFIG_DIR REUSE
$(foreach name,$(VARIABLES),$(eval override export $(name) := $$(value $(name))))
OPTIONS = $(if $(DATASET),"dataset=$$DATASET") $(if $(JOBS),"jobs=$$JOBS") \
	$(if $(RESULTS_DIR),"results_dir=$$RESULTS_DIR") $(if $(REUSE),"reuse=$$REUSE") \
	$(if $(CONFIG_DIR),"--config-dir=$$CONFIG_DIR") $(ARGS)

# pip compiles nothing ahead, so Python must be free to keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE

EXPERIMENTS := $(filter-out _%,$(basename $(notdir $(wildcard conf/experiment/*.yaml))))
REPRODUCE := $(addprefix reproduce-,$(EXPERIMENTS))

.PHONY: demo install test test-images lint bench bench-full-size $(REPRODUCE)

demo: install
	@$(BIN)/splh-bench experiment=all dataset=digits results_dir=outputs/demo $(OPTIONS)

$(REPRODUCE): reproduce-%: install
	@$(BIN)/splh-bench experiment=$* $(OPTIONS)

test: $(VENV)/.with-test
	$(BIN)/pytest --numprocesses=logical --maxprocesses=8 --dist=worksteal $(ARGS)

test-images: $(VENV)/.with-test $(VENV)/.with-images
	$(BIN)/pytest -m images $(ARGS)

lint: $(VENV)/.with-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(VENV)/.with-bench
	$(BIN)/python scripts/bench.py $(ARGS)

bench-full-size: $(VENV)/.with-bench
	$(BIN)/python scripts/bench.py memory mat experiments

install: $(VENV)/.with-core

$(VENV)/.with-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile \
		--constraint constraints.txt --editable '.$(if $(filter-out core,$*),[$*])'
	@touch $@ $(VENV)/.with-core

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11 …")'
	$(PYTHON) -m venv $(VENV)
