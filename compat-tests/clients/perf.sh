#!/bin/bash
# perf, built against our headers and library by build-perf.sh.
set -euo pipefail
# shellcheck source=compat-tests/clients/libraries.sh
. "$(dirname "$0")/libraries.sh"

perf=$work/perf/perf

stat() {
	"$perf" stat -x, --pfm-events "$1" true
}

# The names that perf lists for a PMU. It lists only what opens, so the recorder stands in for the hardware.
listed() {
	RECORDED_OPENS=/dev/null LD_PRELOAD=$work/record-opens.so "$perf" list --raw-dump pfm | tr ' ' '\n' | grep "^$1::" | sort
}

prints "perf has libpfm" 'libpfm4: \[ on' on_ours "$perf" version --build-options
same "perf test pfm" ': Ok.*: Ok$' "$perf" test -F pfm
prints "perf test pfm, on a hybrid that libpfm4 lacks" ': Ok.*: Ok$' on_host intel-arl-h "$perf" test -F pfm
prints "a real count" '^[0-9]+(\.[0-9]+)?,[a-z]*,task-clock[:u]*,[1-9]' on_ours stat task-clock
same "an unknown event" 'failed to parse event stereolab : event not found' stat stereolab

while read -r pmu events expected; do
	same "$pmu: $events" "$expected " forcing "$pmu" opened_by "$perf" stat --pfm-events "$events" true
done <<'END'
amd64_fam19h_zen3  RETIRED_INSTRUCTIONS:u,RETIRED_SSE_AVX_FLOPS:ADD_SUB_FLOPS:c=2:i  config=0x2800103
amd64_fam19h_zen4  {CYCLES_NOT_IN_HALT:k,RETIRED_OPS},RETIRED_BRANCH_INSTRUCTIONS    config=0xc2
skx                OFFCORE_RESPONSE_0:DMND_DATA_RD:L3_MISS:SNP_ANY,UOPS_ISSUED:ANY   config=0x1b7
icx                MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=64:u                         config1=0x40
spr                BR_INST_RETIRED:COND:u:pinned,L2_RQSTS:DEMAND_DATA_RD_MISS        config=0x2124
END

for pmu in amd64_fam19h_zen3 skx; do
	theirs=$(on_libpfm4 forcing $pmu listed $pmu)
	equal "$pmu: perf lists all that it lists on libpfm4" "$theirs" \
		"$(on_ours forcing $pmu listed $pmu | comm -12 - <(echo "$theirs"))"
done

prints "a vendor's name" 'type=4 config=0xc0 .*exclude=k' \
	on_host amd-zen4-7940hx opened_by "$perf" stat --pfm-events ex_ret_instr:u true
prints "a PMU that libpfm4 lacks is listed" '::L2_RQSTS:MISS' on_host intel-mtl listed 'mtl_[a-z]*'

finish
