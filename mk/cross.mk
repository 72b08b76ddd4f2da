# make test-cross: the library built for other architectures, under QEMU's user mode. See docs/cross-testing.md.

CROSS_ARCHES ?= aarch64 arm riscv64 s390x

.PHONY: test-cross

test-cross: $(CROSS_ARCHES:%=test-cross-%)

test-cross-%: cross-lib-% FORCE
	compat-tests/cross/run $*

# A make of its own, so that the variables of this one do not reach it.
cross-lib-%: FORCE
	MAKEFLAGS= compat-tests/cross/build-library $*
