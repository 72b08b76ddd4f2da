# shellcheck shell=bash
# What the cross-building and boot scripts share. Sourced, never run.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# Downloads outlive `make clean`; whatever is built from our sources does not.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/libpfm-rs
# shellcheck disable=SC2034
out=$root/build/cross

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# need PROGRAM...
need() {
    local program
    for program; do
        command -v "$program" >/dev/null || die "$program is missing: run compat-tests/cross/install-packages as root"
    done
}

# select_arch ARCH: sets the names that each tool has for a host snapshot's "arch".
# shellcheck disable=SC2034
select_arch() {
    case $1 in
    aarch64) rust_target=aarch64-unknown-linux-gnu triple=aarch64-linux-gnu debian_arch=arm64 emulator=qemu-aarch64 ;;
    arm) rust_target=armv7-unknown-linux-gnueabihf triple=arm-linux-gnueabihf debian_arch=armhf emulator=qemu-arm ;;
    ppc64le) rust_target=powerpc64le-unknown-linux-gnu triple=powerpc64le-linux-gnu debian_arch=ppc64el emulator=qemu-ppc64le ;;
    riscv64) rust_target=riscv64gc-unknown-linux-gnu triple=riscv64-linux-gnu debian_arch=riscv64 emulator=qemu-riscv64 ;;
    s390x) rust_target=s390x-unknown-linux-gnu triple=s390x-linux-gnu debian_arch=s390x emulator=qemu-s390x ;;
    *) die "unknown architecture '$1': expected aarch64, arm, ppc64le, riscv64 or s390x" ;;
    esac
}

# For a Rust that has no standard library for a target: a copy of it that can compile one from source.
use_toolchain_with_source() {
    local version toolchain
    version=$(rustc -V | cut -d' ' -f2)
    toolchain=$cache/rust-$version
    if [ ! -e "$toolchain/lib/rustlib/src" ]; then
        command -v micromamba >/dev/null || die "no standard library for $rust_target: install it, or rustup, or micromamba"
        rm -rf "$toolchain"
        mkdir -p "$toolchain"
        micromamba create -q -y -p "$toolchain-source" -c conda-forge --no-deps "rust-src=$version"
        cp -a "$(rustc --print sysroot)"/{bin,lib} "$toolchain"
        ln -s "$toolchain-source/lib/rustlib/src" "$toolchain/lib/rustlib/src"
    fi
    export PATH=$toolchain/bin:$PATH RUSTC_BOOTSTRAP=1
}

# use_rust_for TARGET: installs its standard library, or else sets build_std to Cargo's flag for compiling one.
# shellcheck disable=SC2034
use_rust_for() {
    rust_target=$1 build_std=()
    if [ ! -d "$(rustc --print target-libdir --target "$1")" ] && ! rustup target add "$1"; then
        use_toolchain_with_source
        build_std=(-Zbuild-std)
    fi
}

# The mirror from which the system takes Debian's main archive.
debian_mirror() {
    # shellcheck disable=SC2016 # apt expands the field
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p | grep . ||
        die "apt knows no Debian mirror: run apt-get update"
}

# private_apt SUITE ARCH apt-get|apt-cache ARGS...: apt for another suite or architecture, on a state of its own.
private_apt() {
    local suite=$1 arch=$2 tool=$3 state=$cache/apt-$1-$2 mirror
    shift 3
    mirror=$(debian_mirror) || exit
    mkdir -p "$state"/{lists/partial,cache/archives/partial,parts}
    touch "$state/status"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$state/sources.list"
    "$tool" -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state/cache" \
        -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts="$state/parts" \
        -o APT::Architecture="$arch" -o APT::Architectures="$arch" -o APT::Sandbox::User="$(id -un)" \
        -o Acquire::Languages=none "$@"
}
