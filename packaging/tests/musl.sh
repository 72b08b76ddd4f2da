#!/bin/bash
# musl.sh BUILD: programs on musl encode and count with the shared library and with the static one.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=compat-tests/clients/checks.sh
. compat-tests/clients/checks.sh

build=$(realpath "$1")
# musl-gcc has none of the kernel's headers, which do not depend on the C library.
mkdir -p "$build/kernel"
ln -sfn -t "$build/kernel" /usr/include/{linux,asm-generic} "/usr/include/$(cc -print-multiarch)/asm"

compile() {
	musl-gcc -Wall -Wextra -Werror -Iinclude -isystem "$build/kernel" -o "$build/$1" "examples/$1.c" -L"$build/lib" -lpfm "$2"
}

equal "the shared library needs only musl" libc.so "$(readelf -d "$build/lib/libpfm.so.4" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p')"
for link in "-Wl,-rpath,$build/lib" -static; do
	kind=$([ "$link" = -static ] && echo static || echo shared)
	succeeds "$kind: the examples build" eval "compile count '$link' && compile regions '$link'"
	prints "$kind: it counts" 'pages: [1-9]' "$build/count" task-clock:u
	prints "$kind: it explains a mistake" 'did you mean' "$build/count" task-clok
	prints "$kind: regions count" 'page-faults' env LIBPFM_REGION_EVENTS=page-faults:u LIBPFM_REGION_REPORT=table "$build/regions"
done
prints "the command encodes" 'config=0xc0' "$build/bin/pfm" encode --host genoa ex_ret_instr
succeeds "the command counts exactly" "$build/bin/pfm" verify page-faults

finish
