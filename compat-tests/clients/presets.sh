#!/bin/bash
# presets.sh HOST...: the installed PAPI, with and without the file of `pfm papi-presets`.
set -euo pipefail
# shellcheck source=compat-tests/clients/libraries.sh
. "$(dirname "$0")/libraries.sh"
unset PAPI_CSV_EVENT_FILE

readonly FEWEST=20
readonly file=$work/presets.csv

available() {
	papi_avail | awk '/^PAPI_/ && $3 == "Yes" { print $1 }' | sort
}

with_our_file() {
	PAPI_CSV_EVENT_FILE=$file "$@"
}

# As a user does it whose variable is already set.
write_our_file() {
	with_our_file "$build/bin/pfm" papi-presets >"$file"
}

# An older PAPI passes over the names that it does not know, such as PAPI_HP_OPS.
built_in() {
	"$build/bin/pfm" papi-presets --no-merge 2>/dev/null | awk -F, '$1 == "PRESET" { print $2 }' |
		grep -xFf <(papi_avail | awk '/^PAPI_/ { print $1 }')
}

for host in "$@"; do
	before=$(on_host "$host" available)
	on_host "$host" write_our_file
	after=$(on_host "$host" with_our_file available)
	wanted=$({ echo "$before"; on_host "$host" built_in; } | grep . | sort -u)
	count=$(wc -w <<<"$after")
	equal "$host: PAPI's $(wc -w <<<"$before") presets and ours make $count" "$wanted" "$after"
	((count >= FEWEST)) || failed "$host: at least $FEWEST presets" "$after"
done

# PAPI's default PMU is the Cortex-A55, whose device has the type 8.
on_host arm-biglittle-rk3588 write_our_file
mapfile -t names < <(on_host arm-biglittle-rk3588 with_our_file available)
types=$(on_host arm-biglittle-rk3588 with_our_file opened_by papi_command_line "${names[@]}" | grep -o '^type=[0-9]*')
equal "arm-biglittle-rk3588: the presets open on the big core's device" type=9 "$(grep -v '^type=[01]$' <<<"$types" | sort -u)"

finish
