PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: report test quick lowest lint bench accuracy picture setup python

report: setup
	$(BIN)/shrinkage report $(ARGS)

test: setup .venv/has-test
	$(BIN)/python -m pytest --numprocesses 2 --dist worksteal $(ARGS)

# Leaves out what starts Quarto or a browser, and the long simulations.
quick: .venv/has-test
	$(BIN)/python -m pytest --numprocesses 2 -m "not slow" --ignore tests/test_renders $(ARGS)

# The tests again, with the lowest version that pyproject.toml allows of each dependency.
lowest: setup
	$(PYTHON) -m venv --clear .venv-lowest
	sed -n '/^dependencies/,/^]/s/^ *"\(.*\)>=\(.*\)",/\1==\2/p' pyproject.toml > .venv-lowest/lowest.txt
	.venv-lowest/bin/python -m pip install --quiet --constraint .venv-lowest/lowest.txt --editable '.[test]'
	.venv-lowest/bin/python -m pytest --numprocesses 2 --dist worksteal $(ARGS)

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache

bench: setup .venv/has-bench
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.scaling

accuracy: .venv/has-accuracy
	$(BIN)/python -m benchmarks.accuracy

picture: setup .venv/has-test
	$(BIN)/python scripts/make_picture.py

# Also installs Quarto if the machine has none, and links it into .venv.
setup: python
	$(BIN)/python scripts/link_quarto.py

python: .venv/ready

.venv/ready: pyproject.toml setup.py constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: try make PYTHON=python3.12")'
	@echo "Setting up Python in .venv, once."
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	@# pip compiles what it installs, but not an editable install.
	@$(BIN)/python -m compileall -q estimators report
	@touch $@

.venv/has-%: .venv/ready
	$(INSTALL) '.[$*]'
	@touch $@
