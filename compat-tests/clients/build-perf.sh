#!/bin/bash
# Builds perf from Debian's kernel source against this project's headers and library. Debian's own perf has no libpfm.
#
#   build-perf.sh LIBRARY_DIR WORK_DIR      leaves WORK_DIR/perf
set -euo pipefail

headers=$(realpath "$(dirname "$0")/../../include")
library=$(realpath "$1")
mkdir -p "$2"
cd "$2"

if [ ! -d linux ]; then
	package=$(apt-cache search --names-only '^linux-source-[0-9.]+$' | cut -d' ' -f1 | sort -V | tail -n 1)
	: "${package:?apt knows no kernel source: run apt-get update}"
	rm -rf download
	mkdir -p download/linux
	(cd download && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$package")
	dpkg-deb --fsys-tarfile download/*.deb | tar -xO --wildcards './usr/src/linux-source-*.tar.xz' | xz -d -T0 |
		tar -x -C download/linux --strip-components=1 --exclude='*.json' --wildcards --no-wildcards-match-slash \
			'*'/tools/{arch,build,include,lib,perf,scripts} '*/arch/arm64/tools'
	mv download/linux linux
	rm -r download
fi

without=(AIO AUXTRACE BACKTRACE CAPSTONE DEMANGLE DWARF JEVENTS JVMTI LIBAUDIT LIBBABELTRACE LIBBPF LIBCAP LIBCRYPTO
	LIBDEBUGINFOD LIBELF LIBLLVM LIBNUMA LIBPERL LIBPYTHON LIBTRACEEVENT LIBUNWIND LIBZSTD LZMA PERF_READ_VDSO32
	PERF_READ_VDSOX32 SDT SHELLCHECK SLANG ZLIB)
without=("${without[@]/#/NO_}")
# Each probe is a compilation, so only the C library is probed.
probes=(eventfd file-handle get_current_dir_name gettid glibc pthread-attr-setaffinity-np pthread-barrier reallocarray
	scandirat sched_getcpu setns timerfd)

# perf's Makefiles must not inherit our variables, such as CFLAGS and PREFIX. DEBUG=1 turns optimisation off.
mkdir -p objects
env -i PATH="$PATH" make -C linux/tools/perf -f Makefile.perf -j"$(nproc)" O="$PWD/objects" DEBUG=1 "${without[@]/%/=1}" \
	KERNELVERSION=Debian FEATURE_TESTS="${probes[*]}" EXTRA_CFLAGS="-O0 -g0 -I$headers" LDFLAGS="-L$library" \
	"$PWD/objects/perf" >build.log 2>&1 || {
	grep -v '^  [A-Z]* \|^make.*directory' build.log >&2
	exit 1
}

grep -qF "$headers/perfmon/pfmlib_perf_event.h" objects/util/.pfm.o.cmd || {
	echo "perf was not built against $headers: see $PWD/build.log" >&2
	exit 1
}
cp objects/perf perf
