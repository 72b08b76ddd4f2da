#!/bin/bash
# libpfm4's example programs, built against Debian's headers and library by fetch-libpfm4.sh.
set -euo pipefail
# shellcheck source=compat-tests/clients/libraries.sh
. "$(dirname "$0")/libraries.sh"

check_events=$work/libpfm4/check_events
showevtinfo=$work/libpfm4/showevtinfo

# The events whose encoding differs from release 4.13.0 on purpose: those that libpfm4 has corrected since, then ours.
corrected() {
	printf '%s\n' {icl,icx}::MEM_LOAD_MISC_RETIRED:UC spr::INST_RETIRED:ANY spr::TOPDOWN:BAD_SPEC_SLOTS
	printf '%s\n' {icl,icx}::TOPDOWN:BR_MISPREDICT_SLOTS
	awk -F'\t' '{ print $1 "::" $2 }' "$here/../errata.tsv"
}

# Encodes each event and umask that libpfm4 lists for a PMU. Indexes move between releases, and labels are our own.
# Those with the most codes go first: on libpfm4, check_events crashes when its array has to grow.
encode_all() {
	on_libpfm4 "$showevtinfo" -E | awk '/::/ { print NF, $NF }' | sort -rn | cut -d' ' -f2 | grep -vxFf <(corrected) |
		xargs "$check_events" | grep -E '^(Requested|Actual|Codes)'
}

# Only our library reads LIBPFM_HOST, so a bad one shows that the comparisons have two sides.
LIBPFM_HOST=/none prints "libpfm4 is the peer" 'Codes' on_libpfm4 "$check_events" cycles
LIBPFM_HOST=/none prints "our library is under test" 'cannot initialize' on_ours "$check_events" cycles

for pmu in amd64_fam15h_interlagos amd64_fam17h_zen2 amd64_fam19h_zen3 amd64_fam19h_zen4 snb hsw bdw_ep skx icl icx spr knl; do
	same "$pmu: full names and codes" "(Actual +Event: $pmu::.*){9}" forcing $pmu encode_all
done

finish
