#!/bin/bash
# `make install` installs the files of the packages, and `make uninstall` removes those and no others.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=compat-tests/clients/checks.sh
. compat-tests/clients/checks.sh

build=$(realpath "${BUILD:-build}")
root="$build/packaging/a root with spaces"
rm -rf "$root"

make_in_root() {
	make --silent --assume-old=all "$1" BUILD="$build" DESTDIR="$root" PREFIX=/usr LIBDIR="$(rpm --eval '%{_libdir}')"
}

files() {
	find "$root" ! -type d -printf '/%P\n' | sort
}

install -D /dev/null "$root/usr/share/man/man3/another.3"
succeeds "make install" make_in_root install
succeeds "make install, again" make_in_root install
equal "it installs what the packages hold, licences aside" \
	"$(rpm -qp --qf '[%{FILEMODES:perms} %{FILENAMES}\n]' "$build"/dist/*.rpm | grep -v '^d\|/licenses/' | cut -d' ' -f2 | sed 's/\.gz$//' | sort)" \
	"$(files | grep -v 'another.3$\|/LICENSE$')"
succeeds "make uninstall" make_in_root uninstall
equal "it leaves only another's file" /usr/share/man/man3/another.3 "$(files)"
equal "it leaves no folder of ours" "" "$(find "$root" -mindepth 1 -name '*pfm*' -o -name perfmon)"

finish
