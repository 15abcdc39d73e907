define HELP
Each target installs what it needs into $(VENV). docs/guides/reproduce.md has the details.

  make demo                    each kind of table and figure, on a small dataset
  make reproduce-NAME          table4 … table7, fig3 … fig11, claims, all, beyond,
                               robustness, cross-modal
  make data DATASET=NAME       download a dataset, or build it from images
  make extract ARGS="…"        features from images
  make test, test-slow, test-slurm, test-images, lint
  make docs                    the manual as a searchable site, in build/site
  make bench, bench-full-size
  make publish                 do the runs that results/ lacks, and draw it again
  make tune                    choose the published parameters again, which takes hours

demo, data and reproduce-NAME take any key=value of splh-bench, and $(VARIABLES).
endef

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# numba's last release for Intel Macs has no wheel for Python 3.14.
PYTHONS = 3.11 3.12 3.13 $(if $(filter Darwin-x86_64,$(shell uname -s)-$(shell uname -m)),,3.14)
PYTHON_VERSION = $(shell $(PYTHON) -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2> /dev/null)

# Values reach the command through the environment, so that no shell reads a path as code.
VARIABLES := DATASET JOBS RESULTS_DIR CONFIG_DIR REUSE
$(foreach name,$(VARIABLES),$(eval override export $(name) := $$(value $(name))))
OPTIONS = $(if $(DATASET),"dataset=$$DATASET") $(if $(JOBS),"jobs=$$JOBS") \
	$(if $(RESULTS_DIR),"results_dir=$$RESULTS_DIR") $(if $(REUSE),"reuse=$$REUSE") \
	$(if $(CONFIG_DIR),"--config-dir=$$CONFIG_DIR") $(KEY_OPTIONS) $(ARGS)

# Whatever is typed in small letters is a key of splh-bench, so its advice works here as it stands.
TYPED := $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))
STARTS := + a b c d e f g h i j k l m n o p q r s t u v w x y z
KEYS := $(sort $(filter-out %_proxy,$(filter $(addsuffix %,$(STARTS)),$(TYPED))))
KEY_OPTIONS = $(foreach name,$(KEYS),'$(subst ','\'',$(name)=$(value $(name)))')
unexport $(KEYS) MAKEFLAGS
MAKEOVERRIDES :=

# make itself would ignore these in silence.
IGNORED := $(filter METHOD BITS SEED SPLIT SCORE,$(TYPED)) \
	$(if $(filter demo data reproduce-%,$(or $(MAKECMDGOALS),demo)),,$(KEYS))
$(foreach name,$(IGNORED),$(error $(name) is no variable of make here. See make help))

# pip compiles nothing ahead, so Python must be free to keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: data demo docs extract help install publish tune test test-slow test-slurm test-images lint bench bench-full-size

demo: install
	@$(BIN)/splh-bench experiment=all dataset=digits results_dir=outputs/demo $(OPTIONS)

reproduce-%: install
	@$(BIN)/splh-bench experiment=$* $(OPTIONS)

# Only a dataset that still has to be built needs PyTorch. A line that names $(MAKE) itself would
# run even under --dry-run.
SUBMAKE = $(MAKE)
data: $(VENV)/.with-core
	@if [ -n '$(filter dataset.shipped dataset.build.%,$(KEYS))' ] || $(BIN)/splh-bench datasets $(if $(CONFIG_DIR),"--config-dir=$$CONFIG_DIR") \
		| grep -A1 -x -e "$$DATASET  *missing .*" | grep -q ': built from'; \
		then $(SUBMAKE) --no-print-directory VENV=$(VENV) $(VENV)/.with-images; fi
	@$(BIN)/splh-bench data $(OPTIONS)

extract: $(VENV)/.with-images
	@$(BIN)/splh-bench extract $(ARGS)

docs: $(VENV)/.with-docs
	@$(BIN)/python scripts/reference_pages.py
	@$(BIN)/python scripts/build_site.py build/site

publish: install
	@for name in claims beyond robustness cross-modal all; do \
		$(BIN)/splh-bench experiment=$$name results_dir=results reuse=results || exit; done
	@$(BIN)/python scripts/pack_records.py results

# The parameters that tuning=published takes. Cross-modal methods are tuned for both protocols.
RANKED := okh,sketchhash,adapthash,osh,mihash,hcoh,bsodh,splh,hmoh,sdoh,ohweu,oselh,foh,sdoh_hc,classifier,anchor_ridge,open_ridge,sdh
TUNE = $(BIN)/splh-bench tune --config-dir build/tuning results_dir=build/tuning/outputs

tune: install
	$(TUNE) dataset=mnist,cifar100_resnet18,mirflickr_tags,cifar10_vgg16 method=$(RANKED)
	for codes in rehashed own; do $(TUNE) dataset=wiki,uci_digits database_codes=$$codes \
		method=ocmfh,lemon,doch,rohlse,docmh,codeword_ridge,dlfh || exit; done
	cp build/tuning/tuned/*.yaml conf/_tuned

PYTEST = $(BIN)/pytest --numprocesses=logical --maxprocesses=8 --dist=worksteal

test: $(VENV)/.with-test
	$(PYTEST) -m 'not slow and not images and not slurm' $(ARGS)

test-slow: $(VENV)/.with-test
	$(PYTEST) -m slow $(ARGS)

test-slurm: $(VENV)/.with-test
	scripts/with_slurm.sh $(BIN)/pytest --numprocesses=3 -m slurm $(ARGS)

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
	$(BIN)/python scripts/bench.py memory rankings_memory mat fig4 nus_wide

install: $(VENV)/.with-core $(VENV)/.compiled

# One small run of each method, after which the kernels are compiled for this CPU.
$(VENV)/.compiled: | $(VENV)/.with-core
	@echo 'Compiling the kernels, once.' >&2
	-@$(BIN)/splh-bench experiment=table6 dataset=digits bits=8 seed=0 results_dir=$@.runs > /dev/null 2>&1
	@rm -rf $@.runs && touch $@

help:
	@: $(info $(HELP))

$(VENV)/.with-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile --only-binary=numpy,scipy,h5py,numba,llvmlite,faiss-cpu \
		--constraint constraints.txt --editable '.$(if $(filter-out core,$*),[$*])'
	@touch $@ $(VENV)/.with-core

$(BIN)/python:
	$(if $(filter $(PYTHONS),$(PYTHON_VERSION)),,$(error splh-bench needs Python 3.11 to $(lastword $(PYTHONS)), \
		and $(PYTHON) is $(or $(PYTHON_VERSION),not found). Name another, as in make PYTHON=python3.12))
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }
