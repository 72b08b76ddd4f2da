#!/bin/bash
# Splits WORK_DIR/stage into three Debian packages. `make deb` stages the files and sets the variables.
#
#   build-deb.sh WORK_DIR OUTPUT_DIR
set -euo pipefail
umask 022

here=$(realpath "$(dirname "$0")")
mkdir -p "$2"
output=$(realpath "$2")
cd "$1"

version=${VERSION:?}-${RELEASE:?}
# The state of libpfm4's repository that we match. Debian's packages depend on versions such as 4.12.1+git6.
provides=${LIBPFM_VERSION:?}+git202606
lib=usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
doc=usr/share/doc

# take PACKAGE PATH...: moves staged files into a package.
take() {
	local path
	for path in "${@:2}"; do
		mkdir -p "$1/$(dirname "${path#stage/}")"
		mv "$path" "$1/${path#stage/}"
	done
}

# A program that calls only libpfm4's functions then depends on libpfm4, which either library satisfies.
symbols() {
	local name
	echo 'libpfm.so.4 libpfm4 #MINVER#'
	echo '| libpfm-rs #MINVER#'
	echo '* Build-Depends-Package: libpfm4-dev'
	for name in $(nm --dynamic --defined-only "libpfm-rs/$lib/libpfm.so.4" | cut -d' ' -f3); do
		if grep -qE "^[^ /].*[ *]$name\(" libpfm-rs-dev/usr/include/perfmon/pfmlib{,_perf_event}.h; then
			echo " $name@Base $LIBPFM_VERSION"
		else
			echo " $name@Base $VERSION 1"
		fi
	done
}

# build PACKAGE [BINARY]
build() {
	local package=$1 shlibs=
	if [ $# -gt 1 ]; then
		strip --strip-unneeded --remove-section=.comment "$package/$2"
		shlibs=$(dpkg-shlibdeps -O "$package/$2")
		install -D -m 644 -t "$package/$doc/$package" "${NOTICES:?}"
	fi
	install -D -m 644 LICENSE "$package/$doc/$package/copyright"
	{
		echo "Package: $package"
		echo "Source: libpfm-rs"
		echo "Version: $version"
		echo "Architecture: $(dpkg-architecture -qDEB_HOST_ARCH)"
		echo "Maintainer: ${DEBFULLNAME:-The libpfm-rs authors}${DEBEMAIL:+ <$DEBEMAIL>}"
		echo "Installed-Size: $(du -sk --apparent-size "$package/usr" | cut -f1)"
		echo "Priority: optional"
		sed -e "s/@VERSION@/$version/; s/@PROVIDES@/$provides/; s/@SHLIBS@/${shlibs#*=}/" "$here/deb/$package.control"
	} >"$package/DEBIAN/control"
	(cd "$package" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
	rm -f "$output/$package"_*.deb
	dpkg-deb --root-owner-group --build "$package" "$output"
}

gzip -9n stage/usr/share/man/man*/*
chmod 644 "stage/$lib/libpfm.so.$LIBPFM_VERSION"
mv "stage/$doc/libpfm-rs/LICENSE" .
mkdir -p {libpfm-rs,libpfm-rs-dev,libpfm-rs-tools}/DEBIAN "stage/$doc/libpfm-rs-dev"
mv "stage/$doc/libpfm-rs/examples" "stage/$doc/libpfm-rs-dev"

take libpfm-rs stage/"$lib"/libpfm.so.* "stage/$doc/libpfm-rs"
take libpfm-rs-dev stage/"$lib"/{libpfm.so,libpfm.a,pkgconfig} stage/usr/{include,share/man/man3} "stage/$doc/libpfm-rs-dev"
take libpfm-rs-tools stage/usr/bin stage/usr/share/{man/man1,bash-completion,zsh,fish}
if find stage ! -type d | grep . >&2; then
	echo "These files belong to no package." >&2
	exit 1
fi

symbols >libpfm-rs/DEBIAN/symbols
echo "libpfm 4 libpfm4 (>= $LIBPFM_VERSION)" >libpfm-rs/DEBIAN/shlibs
echo 'activate-noawait ldconfig' >libpfm-rs/DEBIAN/triggers
# dpkg-shlibdeps expects to run in a source package.
install -D -m 644 /dev/null debian/control

build libpfm-rs "$lib/libpfm.so.$LIBPFM_VERSION"
build libpfm-rs-dev
build libpfm-rs-tools usr/bin/pfm
