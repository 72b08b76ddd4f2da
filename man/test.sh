#!/bin/bash
# Every exported function has a page; the pages lint clean; their prototypes and examples agree with the library.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=compat-tests/clients/checks.sh
. compat-tests/clients/checks.sh

build=$(realpath "${BUILD:-build}")
work=$build/man-test
mkdir -p "$work"
compile=("${CC:-cc}" -Wall -Wextra -Werror -Iinclude)

# section PAGE TITLE, as a reader sees it.
section() {
	mandoc -Tascii "$1" | sed 's/.\x08//g' | sed -n "/^$2\$/,/^[A-Za-z]/ { /^[A-Za-z]/!p }"
}

# A declaration that differs from the header's does not compile. Nor does the use of a function that it lacks.
check_synopsis() {
	local synopsis
	synopsis=$(section "$1" SYNOPSIS)
	[[ $synopsis == *"$2("* ]] &&
		printf '%s\nvoid (*use)(void) = (void (*)(void))%s;\n%s\n' "$(grep '#include' <<<"$synopsis")" "$2" "$synopsis" |
		"${compile[@]}" -fsyntax-only -x c -
}

run_example() {
	section "$1" EXAMPLES | sed -n '/#include/,$p' | "${compile[@]}" -x c - -L"$build/lib" -lpfm -o "$work/example" &&
		LD_LIBRARY_PATH=$build/lib LIBPFM_HOST=compat-tests/hosts/intel-skx.json "$work/example" >"$work/output" &&
		[ -s "$work/output" ]
}

functions=$(nm --dynamic --defined-only "$build/lib/libpfm.so.4" | cut -d' ' -f3)
equal "there is a page for each exported function, and for no other" "$functions" "$(basename -s .3 man/pfm_*.3)"
equal "the overview names each function" "$functions" "$(sed -n 's/^\.It Xr \(pfm_[a-z_]*\) 3$/\1/p' man/libpfm.3 | sort)"
equal "the overview names each variable" "$(grep -rhoE '"LIBPFM_[A-Z_]+"' src capi/src crates/count/src | tr -d '"' | grep -v '_$' | sort -u)" \
	"$(grep -oE '\bLIBPFM_[A-Z_]+' man/libpfm.3 | sort -u)"
succeeds "the functions' pages lint clean" mandoc -Tlint -Wwarning man/*.3
succeeds "the command's pages have no errors" mandoc -Tlint -Werror "$build"/share/man/man1/*.1

for function in $functions; do
	page=man/$function.3
	succeeds "$function: the synopsis is the header's" check_synopsis "$page" "$function"
	if grep -qx '.Sh EXAMPLES' "$page"; then
		succeeds "$function: the example runs" run_example "$page"
	fi
done

finish
