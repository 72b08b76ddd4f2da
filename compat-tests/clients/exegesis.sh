#!/bin/bash
# Debian's llvm-exegesis, which chooses its events by -mcpu.
set -euo pipefail
# shellcheck source=compat-tests/clients/libraries.sh
. "$(dirname "$0")/libraries.sh"

# measure MODE CPU: the distinct events that it opens.
measure() {
	opened_by llvm-exegesis -mode="$1" -mcpu="$2" -opcode-name=ADD64rr -num-repetitions=100 -dump-object-to-disk=false | sort -u
}

while read -r pmu cpu mode expected; do
	same "$mode on $cpu" "$expected " forcing "$pmu" measure "$mode" "$cpu"
done <<'END'
amd64_fam19h_zen3  znver3          latency  type=4 config=0x76
amd64_fam17h_zen2  znver2          uops     type=4 config=0xc1
hsw                haswell         uops     type=4 config=0x80a1
skx                skylake-avx512  latency  type=4 config=0x3c
skx                skylake-avx512  uops     type=4 config=0x1a1
END

prints "a Zen 4 that libpfm4 misses" 'type=4 config=0x76 ' on_host amd-zen4-7940hx measure latency znver3

finish
