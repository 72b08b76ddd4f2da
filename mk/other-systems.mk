# make test-windows: builds for Windows, and runs the library's tests, the replay and two clients under Wine.
# make test-macos: checks and links for Apple's cores. Nothing runs. See docs/cross-testing.md.

.PHONY: test-windows test-macos

FOR_ANOTHER_SYSTEM = CARGO_TARGET_DIR='$(abspath $(CARGO_TARGET_DIR))'

test-windows: $(COMMAND)
	$(FOR_ANOTHER_SYSTEM) compat-tests/cross/windows '$(abspath $(BUILD))/windows' '$(abspath $<)' $(WITHOUT_SWEEPS)

test-macos:
	$(FOR_ANOTHER_SYSTEM) compat-tests/cross/macos '$(abspath $(BUILD))/macos'
