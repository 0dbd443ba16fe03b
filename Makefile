VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
VENV ?= .venv
CORES ?= all
BIN := $(VENV)/bin
UV_PIN := uv pip compile --quiet --universal --fork-strategy fewest --python-version $(VERSION) \
	--no-header --no-annotate pyproject.toml

.PHONY: demo paper install test test-newest lint bench docs pins

demo paper: install
	$(BIN)/bakeoff run $@ --cores $(CORES)

install: $(VENV)/.installed

test: $(VENV)/.installed-dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal $(ARGS)

# What must equal a library's own results, on the newest versions that pyproject.toml admits.
test-newest: export NUMBA_CACHE_DIR = $(CURDIR)/.venv-newest/kernels
test-newest:
	$(PYTHON) -m venv .venv-newest
	.venv-newest/bin/python -m pip install --quiet --upgrade --upgrade-strategy eager \
		--editable . hypothesis pytest pytest-xdist
	.venv-newest/bin/pytest --numprocesses 2 \
		$(addprefix tests/test_,exactness.py grid_search.py kernels.py private_names.py)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

bench: install
	$(BIN)/python -m benchmarks $(ARGS)

docs: install
	$(BIN)/python -m bakeoff.study.reference

pins: # needs uv
	$(UV_PIN) --upgrade --output-file envs/requirements.txt
	$(UV_PIN) --group dev --constraint envs/requirements.txt \
		| grep -vxFf envs/requirements.txt > envs/requirements-dev.txt
	sed -i.old '/- pip:/q' envs/bakeoff.yaml && rm envs/bakeoff.yaml.old
	sed 's/.*/      - "&"/' envs/requirements.txt >> envs/bakeoff.yaml

$(VENV)/.installed: envs/requirements.txt pyproject.toml
	@$(PYTHON) -V 2>/dev/null | grep -qF 'Python $(VERSION).' || { \
		echo 'Bakeoff needs Python $(VERSION). Install it, or name it: make demo PYTHON=/path/to/python'; exit 1; }
	@test ! -e $(BIN)/python || $(BIN)/python -V | grep -qF 'Python $(VERSION).' || { \
		echo '$(VENV) was made with another Python. Remove it, and run make again.'; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --requirement envs/requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	$(BIN)/python -m compileall -q src
	touch $@

# dcurves, which the tests compare with, is pure Python but declares that it needs 3.13 or older.
$(VENV)/.installed-dev: $(VENV)/.installed envs/requirements-dev.txt
	$(BIN)/python -m pip install --quiet --ignore-requires-python \
		--requirement envs/requirements.txt --requirement envs/requirements-dev.txt
	touch $@
