# make wheel: the Python package as one wheel for every CPython from 3.9 on, in build/dist.
# make test-python tries it in fresh environments. Both fetch their tools with pip.

PYTHON ?= python3
PYTHON_TOOLS := $(BUILD)/python/tools
# Absolute, since pip builds in a copy.
PYTHON_CARGO = CARGO_TARGET_DIR='$(abspath $(CARGO_TARGET_DIR))/python'

.PHONY: wheel test-python

$(PYTHON_TOOLS)/bin/maturin:
	$(PYTHON) -m venv $(PYTHON_TOOLS)
	$(PYTHON_TOOLS)/bin/pip install --quiet 'maturin>=1.9.4,<2'

wheel: $(PYTHON_TOOLS)/bin/maturin
	rm -f $(DIST)/libpfm-*.whl
	$(PYTHON_CARGO) $< build --manifest-path python/Cargo.toml --profile $(PROFILE) --out $(DIST)

test-python: wheel
	$(CARGO) fmt --manifest-path python/Cargo.toml --check
	$(PYTHON_CARGO) $(CARGO) clippy --locked --manifest-path python/Cargo.toml -- -D warnings
	$(PYTHON_CARGO) BUILD='$(BUILD)' PROFILE='$(PROFILE)' PYTHON='$(PYTHON)' python/test.sh
