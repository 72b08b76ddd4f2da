#!/bin/bash
# Debian's PAPI tools, unchanged.
set -euo pipefail
# shellcheck source=compat-tests/clients/libraries.sh
. "$(dirname "$0")/libraries.sh"

readonly REAL_COUNT='perf::TASK-CLOCK :[[:space:]]+[1-9][0-9]+'
readonly ACTIVE='Native: [1-9].*PMUs supported: '

# What PAPI says of its perf_event component, if that is active.
component() {
	papi_component_avail | sed -n '/^Active components/,$ { /^Name: *perf_event /,/^$/p }'
}

# Fails if perf_event is not active, or if PAPI says anything on standard error.
starts_quietly() {
	local output
	output=$(component 2>"$work/papi-warnings")
	cat - "$work/papi-warnings" <<<"$output"
	[[ $output =~ $ACTIVE && ! -s $work/papi-warnings ]]
}

pmus() {
	component | sed -n 's/.*PMUs supported: //p'
}

# Each preset with the native events behind it.
presets() {
	papi_decode -a
	component | grep -o 'Preset: .*'
}

count_presets() {
	local names
	mapfile -t names < <(papi_decode -a | grep -o '^PAPI_[A-Z0-9_]*')
	opened_by papi_command_line "${names[@]}"
}

# Puts our library in front of libpfm4, which the loader would otherwise find.
preloaded() {
	LD_PRELOAD=$build/lib/libpfm.so.4 on_libpfm4 "$@"
}

for way in LD_LIBRARY_PATH:on_ours LD_PRELOAD:preloaded; do
	how=${way%:*} loader=${way#*:}
	prints "$how: a Zen 4 that libpfm4 misses" 'PMUs supported: perf, perf_raw, amd64_fam19h_zen4' \
		on_host amd-zen4-7940hx "$loader" papi_component_avail
	prints "$how: a real count there" "$REAL_COUNT" on_host amd-zen4-7940hx "$loader" papi_command_line perf::TASK-CLOCK
	prints "$how: a real count on this machine" "$REAL_COUNT" "$loader" papi_command_line perf::TASK-CLOCK
done

# This machine may be newer than libpfm4, which then has no core PMU, or another generation's.
prints "this machine: perf_event is active" "$ACTIVE" on_ours component
theirs=$(on_libpfm4 pmus) || true
if [ "$theirs" = "$(on_ours pmus)" ]; then
	same "this machine: generic events" 'type=0 config=0x1 ' \
		opened_by papi_command_line perf::INSTRUCTIONS perf::CYCLES:k perf::TASK-CLOCK:u perf::LLC-LOAD-MISSES
else
	echo "note    this machine: libpfm4 finds ${theirs:-no core PMU}, so only forced PMUs are compared"
fi

for pmu in amd64_fam17h_zen2 amd64_fam19h_zen3 hsw skx icx; do
	same "$pmu: PMUs" "^$pmu\$" forcing $pmu pmus
	same "$pmu: presets" 'PAPI_TOT_INS.*Preset: [1-9][0-9]' forcing $pmu presets
	same "$pmu: what the presets open" 'type=4 config=0xc0 ' forcing $pmu count_presets
done

# PAPI needs exactly one core PMU, on any architecture. The PPC970's keeps libpfm4's type, which is not core.
for snapshot in "$here"/../hosts/*.json; do
	host=$(basename "$snapshot" .json)
	[[ $host != ibm-ppc970* ]] || continue
	succeeds "$host: perf_event is active, with no warning" on_host "$host" starts_quietly
done

# Listing asks for the description and an encoding of every event and attribute.
for host in amd-zen5-turin intel-arl-h; do
	prints "$host: every event is listed" 'Total events reported: [1-9][0-9]{2}' on_host $host papi_native_avail
done

while read -r host name config; do
	prints "$host: $name is accepted" "Event name: +$name" on_host "$host" papi_native_avail -e "$name"
	prints "$host: $name opens $config" "$config " on_host "$host" opened_by papi_command_line "$name"
done <<'END'
amd-zen4-7940hx  RETIRED_SSE_AVX_FLOPS:ADD_SUB_FLOPS     type=4 config=0x103
amd-zen4-7940hx  ex_ret_instr:u                          type=4 config=0xc0 config1=0 config2=0 exclude=khG
amd-zen4-7940hx  fp_ret_sse_avx_ops.add_sub_flops        type=4 config=0x103
amd-future       RETIRED_INSTRUCTIONS                    type=4 config=0xc0
intel-skx        cpu_clk_unhalted.thread                 type=4 config=0x3c
intel-skx        cpu/event=0xc4,umask=0x20/              type=4 config=0x20c4
intel-spr        OCR.DEMAND_DATA_RD.L3_MISS              type=4 config=0x12a config1=0x3fbfc00001
intel-spr        spr_unc_imc0::UNC_M_CAS_COUNT:RD:cpu=0  config=0xcf05
intel-spr        spr_unc_pcu::UNC_P_CLOCKTICKS:cpu=0     config=0x1
intel-gnr        gnr_unc_upi5::UNC_UPI_CLOCKTICKS:cpu=0  config=0x1
intel-gnr        uncore_cha_95/UNC_CHA_CLOCKTICKS/:cpu=0 config=0x1
intel-adl        adl_grt::TOPDOWN_FE_BOUND.ICACHE        type=10 config=0x2071
intel-mtl        L2_RQSTS.MISS                           type=4 config=0x3f24
intel-arl-h      BR_INST_RETIRED.ALL_BRANCHES            type=4 config=0xc4
intel-future     INSTRUCTION_RETIRED                     type=4 config=0xc0
END
prints "an unknown name is refused" 'Sorry, an event by the name' on_host intel-skx papi_native_avail -e ex_ret_instr

finish
