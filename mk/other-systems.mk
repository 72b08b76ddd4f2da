# make test-windows: builds for Windows, and runs the library's tests, the replay and two clients under Wine.
# make test-macos: checks and links for Apple's cores. Nothing runs. See docs/cross-testing.md.

.PHONY: test-windows test-macos

test-windows test-macos: test-%:
	CARGO='$(CARGO)' CARGO_TARGET_DIR='$(abspath $(CARGO_TARGET_DIR))' compat-tests/cross/$* '$(abspath $(BUILD))/$*'
