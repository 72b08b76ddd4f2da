# On musl, plain `make` works. From another system: make TARGET=x86_64-unknown-linux-musl CC=musl-gcc
# make test-musl does that, and runs clients of both libraries. It needs Debian's musl-tools, and rustup.

RUSTC ?= rustc
TRIPLE := $(or $(TARGET),$(shell $(RUSTC) -vV 2>/dev/null | sed -n 's/^host: //p'))

ifneq ($(findstring musl,$(TRIPLE)),)

# Rust links musl statically by default, and then makes no shared library.
MUSL_FLAGS := -C target-feature=-crt-static $(MANGLING)
$(SHARED) $(COMMAND): export RUSTFLAGS += $(MUSL_FLAGS)
CARGO_LINKER := --config 'target.$(TRIPLE).linker="$(CC)"'

# Rust then asks for libgcc_s, which beside musl-gcc is glibc's. The unwinder that comes with Rust takes its place.
UNWINDER := $(wildcard $(shell $(RUSTC) --print target-libdir --target $(TRIPLE))/self-contained/libunwind.a)
ifneq ($(UNWINDER),)
MUSL_FLAGS += -L native=$(abspath $(BUILD))/unwinder

$(SHARED) $(COMMAND): $(BUILD)/unwinder/libgcc_s.a

$(BUILD)/unwinder/libgcc_s.a: $(UNWINDER)
	install -D -m 644 $< $@
endif

endif

MUSL_TARGET := $(shell uname -m)-unknown-linux-musl

.PHONY: test-musl

test-musl:
	[ -d "$$($(RUSTC) --print target-libdir --target $(MUSL_TARGET))" ] || rustup target add $(MUSL_TARGET)
	$(MAKE) lib $(BUILD)/musl/bin/pfm TARGET=$(MUSL_TARGET) CC=musl-gcc BUILD=$(BUILD)/musl
	packaging/tests/musl.sh $(BUILD)/musl
