PYTHON ?= python3
BIN := .venv/bin
VM_TARGET ?= $(CURDIR)/chain/contract/vm/target

SHIPPED := from agents.registry import built_in_upbringings as every; print(*(n for n, u in every().items() if u.weights))

.PHONY: run near test test-firefox lint weights offers contract release-check offline-check python-check

run: .venv/has-run
	$(BIN)/society run $(ARGS)
	@echo "To have the society command in this shell: . $(BIN)/activate" >&2

# Settles a small run on a simulated NEAR node, as in `make near ARGS="--pace testnet"`.
near: .venv/has-devnet
	$(BIN)/python examples/on_devnet.py $(ARGS)

# One worker more than CI has cores, since many tests mostly wait for their processes.
test: .venv/has-test
	$(BIN)/pytest -q -n 3 --dist worksteal $(ARGS)

# The dashboard's tests in a stock Firefox, which must be on PATH or named: make test-firefox FIREFOX=/path/to/firefox
# It gets a Playwright of its own, because 1.66 sends a WebDriver BiDi command that Firefox 153 does not know.
FIREFOX ?= $(shell command -v firefox-esr || command -v firefox)
test-firefox: .venv/has-test
	@test -n "$(FIREFOX)" || { echo "No Firefox on PATH: install one, such as Debian's firefox-esr"; exit 1; }
	test -d build/playwright || $(BIN)/pip install --quiet --target build/playwright playwright==1.64.1
	FIREFOX="$(FIREFOX)" PYTHONPATH=build/playwright $(BIN)/pytest -q tests/dashboard $(ARGS)

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Raises the weights that ship with the package. If it is interrupted, it goes on from the cache.
weights: .venv/has-test
	rm -rf build/weights && mkdir -p build/weights
	for mind in $$($(BIN)/python -c '$(SHIPPED)'); do \
	$(BIN)/society raise $$mind $(addprefix --tasks ,dev-study $(PAIRS)) --out build/weights/$$mind.safetensors || exit; done
	mv build/weights/* agents/upbringings/
	$(BIN)/python -m tests.agents.test_shipped_weights
	$(MAKE) offers

# The offers come last, since they are raised on what the minds do. PAIRS names folders of pair lists, which are not
# in the clone: docs/learning.md says how to make them.
OFFER_FLAGS ?= --puzzles 1500 --budget 1.2
offers: .venv/has-test
	mkdir -p build && rm -f build/offers.safetensors
	$(BIN)/society raise-offers dev-study $(PAIRS) $(OFFER_FLAGS) --out build/offers.safetensors
	mv build/offers.safetensors agents/upbringings/

# The Kaggle example, from real wheels and with no network. It needs the right to make a network namespace.
offline-check: .venv/has-run
	rm -rf build/offline && $(BIN)/pip wheel --quiet . --wheel-dir build/offline/wheels
	unshare --net sh -c 'ip link set lo up && $(BIN)/python examples/kaggle/solve.py build/offline/wheels \
	examples/kaggle/example_challenges.json --hours 0.1 --out build/offline/submission.json'
	$(BIN)/society score build/offline/submission.json --truth examples/tasks --json | grep '"pass_at_2": 1.0'

# A cross-section of the tests under another Python, as in `make python-check PYTHON=python3.12`. They run on the
# installed wheel, in a folder that has no copy of the source.
OTHER ?= build/python-check
OTHER_TESTS ?= tests/dsl tests/protocols tests/chain tests/broker tests/agents/test_outside.py tests/near/test_runs.py \
	tests/dashboard/test_server.py $(patsubst %,tests/society/test_%.py,attach memory run score stored truth)
python-check:
	rm -rf $(OTHER) && $(PYTHON) -m venv $(OTHER)/venv
	$(OTHER)/venv/bin/pip wheel --quiet --no-deps . --wheel-dir $(OTHER)
	$(OTHER)/venv/bin/pip install --quiet "$$(echo $(OTHER)/*.whl)[test]"
	cp -R tests examples docs pyproject.toml $(OTHER)
	cd $(OTHER) && NUMBA_CACHE_DIR="$$PWD/kernels" venv/bin/pytest -q $(OTHER_TESTS) $(ARGS)

# These two need Rust. docs/near.md says which.
contract:
	chain/contract/build

release-check: .venv/has-test
	cd chain/contract && cargo fmt --check && RUSTFLAGS="--cfg near" cargo clippy --locked \
	--target wasm32-unknown-unknown -- -D warnings && cargo test --locked
	chain/contract/build && git diff --exit-code chain/near/market.wasm
	cd chain/contract/vm && cargo fmt --check && cargo build --locked --target-dir $(VM_TARGET)
	NEAR_VM=$(VM_TARGET)/debug/near-vm $(BIN)/pytest -qs tests/near/test_one_behaviour.py tests/near/test_contract.py

$(BIN)/pip:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and \
	'arc-society needs Python 3.11 or newer: try make PYTHON=python3.11')"
	$(PYTHON) -m venv .venv

.venv/has-run: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/has-test .venv/has-lint .venv/has-devnet: .venv/has-%: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	@touch $@ .venv/has-run
