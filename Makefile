PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint weights

run: .venv/has-run
	$(BIN)/society run $(ARGS)

test: .venv/has-test
	$(BIN)/pytest -q $(ARGS)

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Raises the weights that ship with the package. If it is interrupted, it goes on from the cache.
weights: .venv/has-run
	rm -rf build/weights && mkdir -p build/weights
	for mind in cells composer objects patterns; do \
	$(BIN)/society raise $$mind --out build/weights/$$mind.safetensors || exit; done
	mv build/weights/* agents/upbringings/

$(BIN)/pip:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and \
	'arc-society needs Python 3.11 or newer: try make PYTHON=python3.11')"
	$(PYTHON) -m venv .venv

.venv/has-run: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/has-test .venv/has-lint: .venv/has-%: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	@touch $@ .venv/has-run
