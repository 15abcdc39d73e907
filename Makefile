define HELP
Each target installs what it needs into $(VENV). docs/running.md has the details.

  make demo                    every table and figure on a small dataset
  make reproduce-NAME          table4 … table7, fig3 … fig11, all, beyond
  make test, lint, test-images
  make bench, bench-full-size

Variables: $(VARIABLES), and ARGS="key=value …" for any other key.
endef

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# Values reach the command through the environment, so that no shell reads a path as code.
VARIABLES := DATASET JOBS RESULTS_DIR CONFIG_DIR REUSE
$(foreach name,$(VARIABLES),$(eval override export $(name) := $$(value $(name))))
OPTIONS = $(if $(DATASET),"dataset=$$DATASET") $(if $(JOBS),"jobs=$$JOBS") \
	$(if $(RESULTS_DIR),"results_dir=$$RESULTS_DIR") $(if $(REUSE),"reuse=$$REUSE") \
	$(if $(CONFIG_DIR),"--config-dir=$$CONFIG_DIR") $(ARGS)

# make would take these keys for variables of its own, and ignore them in silence.
KEYS := dataset% method% launcher% bits seed anchors split fold ties no_hit train curve jobs \
	%_dir reuse METHOD BITS SEED
$(foreach name,$(filter $(KEYS),$(.VARIABLES)),$(if $(filter command,$(origin $(name))),\
	$(error $(name) is no variable of make. Use $(VARIABLES), or ARGS="key=value …")))

# pip compiles nothing ahead, so Python must be free to keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo help install test test-images lint bench bench-full-size

demo: install
	@$(BIN)/splh-bench experiment=all dataset=digits results_dir=outputs/demo $(OPTIONS)

reproduce-%: install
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

help:
	@: $(info $(HELP))

$(VENV)/.with-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile \
		--constraint constraints.txt --editable '.$(if $(filter-out core,$*),[$*])'
	@touch $@ $(VENV)/.with-core

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11 …")'
	$(PYTHON) -m venv $(VENV)
