# shellcheck shell=bash
# Runs a client on Debian's libpfm4 or on this library. `make test-clients` prepares BUILD/clients.

here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
build=$(realpath "${BUILD:-build}")
work=$build/clients
# shellcheck source=compat-tests/clients/checks.sh
. "$here/checks.sh"
unset "${!LIBPFM_@}"

on_libpfm4() {
	LD_LIBRARY_PATH=$work/libpfm4/lib "$@"
}

on_ours() {
	LD_LIBRARY_PATH=$build/lib "$@"
}

# on_host SNAPSHOT COMMAND...: libpfm4 cannot read a snapshot, so this is for our library alone.
on_host() {
	LIBPFM_HOST=$here/../hosts/$1.json on_ours "${@:2}"
}

# forcing PMU COMMAND...: both libraries obey, on any processor. libpfm4 then loses the generic PMUs, so ours must too.
forcing() {
	LIBPFM_DISABLED_PMUS=perf LIBPFM_FORCE_PMU=$1 "${@:2}"
}

# opened_by COMMAND...: the events that it asks the kernel for. If it fails, its output.
opened_by() (
	RECORDED_OPENS=$(mktemp -p "$work")
	trap 'rm "$RECORDED_OPENS"' EXIT
	export RECORDED_OPENS
	output=$(LD_PRELOAD="${LD_PRELOAD:-} $work/record-opens.so" "$@" 2>&1) || {
		echo "$1 failed: $output"
		exit 1
	}
	cat "$RECORDED_OPENS"
)

# same WHAT REGEX COMMAND...: its output is the same on both libraries. REGEX keeps two failures from agreeing.
same() {
	local theirs ours
	theirs=$(on_libpfm4 "${@:3}" 2>&1) || true
	ours=$(on_ours "${@:3}" 2>&1) || true
	if [[ $theirs =~ $2 ]]; then
		equal "$1: the same on libpfm4" "$theirs" "$ours"
	else
		failed "$1" "expected $2 on libpfm4, in:"$'\n'"$theirs"
	fi
}
