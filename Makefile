PYTHON ?= python3
BIN := .venv/bin
FOLDERS := support preprocessing models inference classifiers analysis cli

.PHONY: install demo lint test gpu

install: .venv/.installed

demo: install
	$(BIN)/topicmood demo

test: lint
	$(BIN)/pytest -n 2

# A small trial with no GPU: make gpu GPU_OPTIONS="--device cpu --tokens 20000 --no-compile"
gpu: .venv/.testing
	$(BIN)/pytest -m cuda tests/inference/svi
	$(BIN)/python experiments/benchmarks/gpu.py $(GPU_OPTIONS)

lint: .venv/.testing .typing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p topicmood

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/.testing: .venv/.installed
	$(BIN)/pip install --quiet -c constraints.txt -e ".[test,cluster]"
	touch $@

# mypy and editors cannot follow setuptools' package-dir, so they get a folder of links.
.typing:
	mkdir -p .typing/topicmood
	cd .typing/topicmood && ln -s ../../api/__init__.py* $(addprefix ../../,$(FOLDERS)) .
