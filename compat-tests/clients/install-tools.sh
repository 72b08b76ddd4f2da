#!/bin/sh
# Installs, on Debian and as root, what `make test-clients test-man test-packages` needs.
set -eu

export DEBIAN_FRONTEND=noninteractive
apt-get -qq -o DPkg::Lock::Timeout=600 update
apt-get -qq -o DPkg::Lock::Timeout=600 install --no-install-recommends \
	bison cpio dpkg-dev flex libpapi-dev linux-perf llvm mandoc papi-tools pkg-config rpm xz-utils
