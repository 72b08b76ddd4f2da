# make test-boot: events counted by real riscv64 and aarch64 kernels, booted under QEMU. See docs/cross-testing.md.

.PHONY: test-boot

test-boot: cross-lib-riscv64 cross-lib-aarch64
	compat-tests/boot/run
