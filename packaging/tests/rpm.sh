#!/bin/bash
# The RPM packages' files and dependencies, and a swap for stand-ins of Fedora's packages in an empty root.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=compat-tests/clients/checks.sh
. compat-tests/clients/checks.sh

build=$(realpath "${BUILD:-build}")
work=$build/packaging/rpm-test
rm -rf "$work"
mkdir -p "$work/root"
ours=("$build"/dist/libpfm-rs-*.rpm)
runtime=("$build"/dist/libpfm-rs-[0-9]*.rpm)
lib=$(rpm --eval '%{_libdir}')
suffix=$([ "$(getconf LONG_BIT)" = 32 ] || echo '()(64bit)')

in_root() {
	rpm --root "$work/root" --dbpath /var/lib/rpm "$@"
}

installed() {
	in_root -qa --qf '%{NAME}\n' | sort | xargs
}

# owns PACKAGE FILE...
owns() {
	equal "$1 has its files" "$1" "$(in_root -qf --qf '%{NAME}\n' "${@:2}" 2>&1 | sort -u)"
}

equal "the library needs only libc" "" "$(in_root -qp --requires "${runtime[@]}" | grep -vE '^(rpmlib|rtld|libc\.so|ld-linux|ld64)')"
prints "the licence is marked as one" /LICENSE in_root -qp --licensefiles "${runtime[@]}"
prints "pkg-config's name is provided" 'pkgconfig\(libpfm\) = 4\.13\.0' in_root -qp --provides "${ours[@]}"

base=$(in_root -qp --requires "${ours[@]}" | grep -vE '^(rpmlib|libpfm)' | sort -u | xargs)
rpmbuild -bb --quiet --nodeps --dbpath "$work/database" packaging/tests/stand-ins.spec.in \
	--define "_topdir $work" --define "base $base" --define "soname_suffix ${suffix:-%{nil\}}"
succeeds "start from the stand-ins" in_root -i "$work"/RPMS/*/*.rpm

succeeds "install ours" in_root -U "${ours[@]}"
equal "they replace libpfm, and its client stays" "base client libpfm-rs libpfm-rs-devel libpfm-rs-tools" "$(installed)"
succeeds "every file and dependency is in place" in_root -Va --nouser --nogroup
owns libpfm-rs "$lib"/libpfm.so.4{,.13.0} /usr/share/doc/libpfm-rs/README.md /usr/share/licenses/libpfm-rs/{LICENSE,THIRD-PARTY}
owns libpfm-rs-devel "$lib"/{libpfm.so,libpfm.a,pkgconfig/libpfm.pc} /usr/share/man/man3/{libpfm,pfm_initialize}.3.gz \
	/usr/include/perfmon/{pfmlib,pfmlib_perf_event,pfmlib_ext,perf_event}.h /usr/share/doc/libpfm-rs/examples/count.c
owns libpfm-rs-tools /usr/bin/pfm /usr/share/{man/man1/pfm.1.gz,bash-completion/completions/pfm,zsh/site-functions/_pfm}
prints "PAPI runs on the packaged library" amd64_fam19h_zen4 \
	env LD_LIBRARY_PATH="$work/root$lib" LIBPFM_HOST=compat-tests/hosts/amd-zen4-7940hx.json papi_component_avail
prints "libpfm cannot be installed beside it" 'libpfm conflicts with' in_root -i "$work"/RPMS/*/libpfm-4*.rpm

finish
