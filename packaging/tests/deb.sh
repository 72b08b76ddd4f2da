#!/bin/bash
# Swaps libpfm4 for our packages and back, under Debian's PAPI.
# It all happens in an overlay of / in a private mount namespace, so the system itself does not change.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=compat-tests/clients/checks.sh
. compat-tests/clients/checks.sh

[ "${1:-}" = --unshared ] || exec unshare --mount --propagation private packaging/tests/deb.sh --unshared

build=$(realpath "${BUILD:-build}")
scratch=$build/packaging/overlay
root=$scratch/root
mkdir -p "$scratch"
mount -t tmpfs tmpfs "$scratch"
mkdir "$scratch"/{upper,work,root}
mount -t overlay overlay -o "lowerdir=/,upperdir=$scratch/upper,workdir=$scratch/work" "$root"
for system in dev proc sys; do
	mount --rbind /$system "$root/$system"
done
mkdir -p "$root"/run/test/{ours,debian}
cp "$build"/dist/*.deb "$root/run/test/ours"
cp "$build"/clients/libpfm4/*.deb "$root/run/test/debian"
cp examples/count.c compat-tests/hosts/amd-zen4-7940hx.json "$root/run/test"
# Indexing the manual is slow, and container images tell dpkg to leave it out.
rm -f "$root/var/lib/man-db/auto-update" "$root"/etc/dpkg/dpkg.cfg.d/*

inside() {
	env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive chroot "$root" sh -ec "cd /run/test; $1"
}

installed() {
	inside "dpkg-query -W -f '\${db:Status-Status} \${Package}\n' 'libpfm*' papi-tools" | sed -n 's/^installed //p' | xargs
}

check_papi() {
	succeeds "$1: apt finds nothing broken" inside 'apt-get check'
	prints "$1: PAPI loads the packaged library" "^$1:" \
		inside "dpkg -S \$(realpath \$(ldd /usr/bin/papi_avail | grep -o '/[^ ]*libpfm.so.4'))"
}

# Whether libpfm4 knows this processor varies, so a PMU is forced.
check_libpfm4() {
	equal "$1: installed" "libpfm4 libpfm4-dev papi-tools" "$(installed)"
	check_papi libpfm4
	prints "libpfm4: PAPI works" 'PMUs supported: skx' inside 'LIBPFM_FORCE_PMU=skx papi_component_avail'
}

# depends_of FUNCTION: what a package of a program that calls it would depend on.
depends_of() {
	inside "echo 'void $1(void); int main(void) { $1(); }' | cc -x c - -lpfm -o program
		mkdir -p debian && touch debian/control && dpkg-shlibdeps -O program"
}

succeeds "start from Debian's packages" inside 'apt-get install -y ./debian/*.deb'
check_libpfm4 before

succeeds "install ours" inside 'apt-get install -y ./ours/*.deb'
equal "they replace libpfm4, and PAPI stays" "libpfm-rs libpfm-rs-dev libpfm-rs-tools papi-tools" "$(installed)"
check_papi libpfm-rs
prints "PAPI counts" 'TASK-CLOCK :[[:space:]]+[1-9]' inside 'papi_command_line perf::TASK-CLOCK'
prints "PAPI gains a processor" amd64_fam19h_zen4 inside 'LIBPFM_HOST=amd-zen4-7940hx.json papi_component_avail'
succeeds "the files match their checksums" inside 'dpkg --verify libpfm-rs libpfm-rs-dev libpfm-rs-tools | { ! grep .; }'
for link in '' --static; do
	prints "the example builds with pkg-config $link" 'pages: [1-9]' \
		inside "cc $link count.c \$(pkg-config $link --cflags --libs libpfm) -o count && ./count task-clock"
done
prints "the command runs" amd64_fam19h_zen4 inside 'pfm pmus --host amd-zen4-7940hx.json'
succeeds "the manual, the completions and the licences are there" inside 'cd /usr/share
	ls man/man3/libpfm.3.gz man/man3/pfm_initialize.3.gz man/man1/pfm.1.gz bash-completion/completions/pfm \
		zsh/vendor-completions/_pfm fish/vendor_completions.d/pfm.fish doc/libpfm-rs/README.md doc/libpfm-rs/THIRD-PARTY \
		doc/libpfm-rs/copyright doc/libpfm-rs-dev/copyright doc/libpfm-rs-tools/copyright doc/libpfm-rs-dev/examples/count.c'
prints "a client of libpfm4's functions depends on libpfm4" 'libpfm4 \(>= 4\.13\.0\)$' depends_of pfm_initialize
prints "a client of a further function depends on libpfm-rs" 'libpfm-rs \(>= ' depends_of pfm_find_event_bycode

succeeds "go back" inside 'apt-get install -y ./debian/*.deb libpfm-rs-tools-'
check_libpfm4 after
equal "nothing of ours is left" "" "$(find "$scratch/upper/usr" -type f,l -printf '/usr/%P\n' | grep pfm |
	grep -vxFf <(inside 'dpkg -L libpfm4 libpfm4-dev'))"

succeeds "the library alone, with plain dpkg" inside 'dpkg -r libpfm4-dev && dpkg -i ours/libpfm-rs_*.deb'
equal "it replaces libpfm4, and PAPI stays" "libpfm-rs papi-tools" "$(installed)"
succeeds "go back, with plain dpkg" inside 'echo libpfm-rs deinstall | dpkg --set-selections && dpkg -i debian/libpfm4_*.deb'
equal "libpfm4 replaces it, and PAPI stays" "libpfm4 papi-tools" "$(installed)"

finish
