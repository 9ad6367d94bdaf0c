PYTHON ?= python3
BIN := .venv/bin
# On Linux, PyPI's torch brings gigabytes of CUDA, so the CPU build is fetched from PyTorch's own index.
# Where that cannot be reached, the install that follows takes whichever build pip is set up to find.
CPU_TORCH := $(BIN)/pip install -q -c constraints.txt --no-deps --retries 0 --timeout 10 \
	--index-url https://download.pytorch.org/whl/cpu torch

.PHONY: help install demo test

help:  ## List these targets
	@grep -E '^[a-z]+:.*##' Makefile | sed 's/:.*##/\t/'

install: .venv/installed  ## Make .venv, with the deskhand command in it

demo: install  ## Serve the sample shop
	$(BIN)/deskhand demo

test: .venv/installed-dev  ## Run the linters, the type checker and the tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Deskhand needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(CPU_TORCH) 2>/dev/null || echo "PyTorch's index is out of reach; using pip's own sources for torch."
	$(BIN)/pip install -c constraints.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@
