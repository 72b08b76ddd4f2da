#!/bin/bash
# A CMake project finds an installed tree that was moved, and links each library.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=compat-tests/clients/checks.sh
. compat-tests/clients/checks.sh

build=$(realpath "${BUILD:-build}")
work=$build/packaging/cmake
rm -rf "$work"

configure() {
	cmake -S packaging/tests/cmake-client -B "$work/client-$1" -DWANTED="$1" -DCMAKE_PREFIX_PATH="$work/moved tree"
}

succeeds "make install" make --silent --assume-old=all install BUILD="$build" PREFIX="$work/installed"
mv "$work/installed" "$work/moved tree"
succeeds "CMake finds 4.10 or later" configure 4.10
succeeds "the project builds" cmake --build "$work/client-4.10"
for library in pfm pfm_static; do
	prints "libpfm::$library counts" 'pages: [1-9]' "$work/client-4.10/with_$library" task-clock:u
done
prints "the shared one is the tree's" 'moved tree/lib/libpfm.so.4' ldd "$work/client-4.10/with_pfm"
equal "the static one needs no library of ours" "" "$(readelf -d "$work/client-4.10/with_pfm_static" | grep 'NEEDED.*libpfm')"
prints "CMake does not take it for 4.99" 'compatible' configure 4.99

finish
