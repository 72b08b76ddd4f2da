# make fuzz: runs each target of tests/properties under libFuzzer; make fuzz-events runs one. It needs a C++ compiler.
# make test-libpfm4: compares random strings with Debian's libpfm4, as fuzz-libpfm4 does. See docs/testing.md.

FUZZ_TARGETS := events libpfm4 sysfs cpuinfo snapshot vendor tables metrics
FUZZ_SECONDS ?= 300
FUZZ_FLAGS ?=
# With a target named, Cargo does not instrument build scripts.
FUZZ_TRIPLE = $(shell $(CARGO) -vV | sed -n 's/^host: //p')
FUZZER = $(CARGO_TARGET_DIR)/fuzz/$(FUZZ_TRIPLE)/debug/examples/fuzz
COVERAGE := level=4 inline-8bit-counters pc-table trace-compares

.PHONY: fuzz fuzzer $(FUZZ_TARGETS:%=fuzz-%) test-libpfm4

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

fuzzer:
	RUSTFLAGS='-Cpasses=sancov-module $(COVERAGE:%=-Cllvm-args=-sanitizer-coverage-%)' $(CARGO) build \
		--manifest-path fuzz/Cargo.toml --target $(FUZZ_TRIPLE) --target-dir $(CARGO_TARGET_DIR)/fuzz --example fuzz

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzzer
	LIBPFM_ENCODE_INACTIVE=1 FUZZ_TARGET=$* FUZZ_WORK=$(BUILD)/fuzz/$* $(FUZZER) -max_total_time=$(FUZZ_SECONDS) \
		-max_len=8192 -timeout=10 -rss_limit_mb=1024 -print_final_stats=1 -dict=$(BUILD)/fuzz/$*/dictionary \
		-artifact_prefix=$(BUILD)/fuzz/$*/ $(FUZZ_FLAGS) $(BUILD)/fuzz/$*/corpus

test-libpfm4:
	LIBPFM_ENCODE_INACTIVE=1 $(CARGO_TEST) --workspace --test properties -- --ignored libpfm4

lint::
	$(CARGO) fmt --manifest-path fuzz/Cargo.toml --check
