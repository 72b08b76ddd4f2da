#!/bin/bash
# Unpacks Debian's libpfm4 and builds its two example programs against it. The installed libpfm.so.4 may be ours.
#
#   fetch-libpfm4.sh DIR      leaves DIR/*.deb, DIR/lib, DIR/check_events and DIR/showevtinfo
set -euo pipefail

rm -rf "$1"
mkdir -p "$1"
cd "$1"
apt-get -qq -o APT::Sandbox::User="$(id -un)" download libpfm4 libpfm4-dev
for package in *.deb; do
	dpkg-deb -x "$package" .
done
ln -s "$(dirname usr/lib/*/libpfm.so.4)" lib

# The examples include a header that Debian does not install.
echo '#include <err.h>' >usr/include/perfmon/err.h
for example in check_events showevtinfo; do
	"${CC:-cc}" -Iusr/include "usr/share/doc/libpfm4-dev/examples/$example.c" -Llib -lpfm -o "$example"
done
