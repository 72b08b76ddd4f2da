#!/bin/bash
# Each option of `pfm stat` beside Debian's `perf stat`, on software events. It needs root.
#
# Both print the columns of -x. Their labels, units and names must be equal, and their values close.
# shellcheck disable=SC2317 # the cases are called by name
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=compat-tests/clients/checks.sh
. compat-tests/clients/checks.sh

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 777 "$work"
cp "${BUILD:-build}/bin/pfm" "$work"
ln -s /usr/bin/perf "$work"
"${CC:-cc}" -Wall -Wextra -Werror -O1 -D_GNU_SOURCE -pthread -o "$work/workload" compat-tests/clients/workload.c
cd "$work"

# stat ARGUMENT...: the columns from $tool.
stat() {
	rm -f out
	${as-} "./$tool" stat -x, -o out "$@" 2>messages || true
	grep -v -e '^#' -e '^$' out
}

# agree WHAT PERCENT CASE...: runs the case with both tools. Numbers may differ by so much, and nothing else may.
agree() {
	local tool ours theirs verdict
	tool=pfm ours=$("${@:3}") || true
	tool=perf theirs=$("${@:3}") || true
	verdict=$(paste -d '\n' <(echo "$theirs") <(echo "$ours") | awk -F, -v share="$2" '
		NR % 2 { fields = split($0, theirs, ","); next }
		NF == 0 || NF != fields { exit 1 }
		{
			for (n = 1; n <= NF; n++)
				if ($n != theirs[n] && !(($n theirs[n]) ~ /^[ 0-9.]+$/ && ($n - theirs[n]) ^ 2 <= (theirs[n] * share / 100) ^ 2))
					exit 1
		}' && echo same) || true
	if [ "$verdict" = same ]; then passed "$1: ${ours//$'\n'/ }"; else failed "$1" "perf:"$'\n'"$theirs"$'\n'"pfm:"$'\n'"$ours"; fi
}

# columns LIST ARGUMENT...
columns() {
	stat "${@:2}" | cut -d, -f"$1"
}

# The faults that a running process makes in two threads once it is let go.
attached() {
	local option=$1 pid
	rm -f go && mkfifo go
	./workload t w p3000 s60000 <>go >/dev/null &
	pid=$!
	until [ -d /proc/$pid/task ] && [ "$(find /proc/$pid/task -mindepth 1 -maxdepth 1 | wc -l)" = 2 ]; do sleep 0.01; done
	columns 1-3 -e page-faults "$option" $pid -- sh -c 'printf "\n\n" >go; sleep 1'
	kill $pid
}

until_interrupted() {
	as="timeout -s INT 1" columns 1-3 -a -e cpu-clock
}

appended() {
	rm -f log
	for pages in 2000 4000; do "./$tool" stat -x ';' -o log --append -e page-faults ./workload p$pages; done
	grep page-faults log | cut -d';' -f1-3 | tr ';' ,
}

# The spread of 6,000, 2,000 and 4,000 faults. perf 6.1 prints the last count for the mean, so the two are equal here.
repeated() {
	rm -f runs
	# shellcheck disable=SC2016
	columns 1-4,6 -r 3 -e page-faults -- sh -c 'echo >>runs; exec ./workload p$((($(wc -l <runs) + 1) % 3 * 2000 + 2000))' | tr -d %
}

# Each interval's time and count, where it has one.
intervals() {
	columns 1-4 -I 500 -e page-faults ./workload p3000 s700 p6000 s600 | awk -F, '$2 > 100'
}

as_nobody() {
	as="setpriv --reuid nobody --regid $(id -g nobody) --clear-groups" columns 1 -e '{cs,page-faults}' ./workload p3000 | tail -n 1
}

last=$(($(nproc --all) - 1))
agree "-e and -x" 1 columns 1-3,5 -e 'page-faults,{minor-faults,major-faults}' ./workload p5000
agree "-x, a clock" 25 columns 1-5 -e task-clock ./workload b400
agree "-x, an event that is refused" 0 columns 1,2,5 -e software/config=999/ -e major-faults ./workload
agree "-r" 3 repeated
agree "-I" 10 intervals
agree "-p" 1 attached -p
agree "-t" 1 attached -t
agree "-a without a command" 25 until_interrupted
agree "-a" 15 columns 1-3 -a -e cpu-clock sleep 0.5
agree "-C" 15 columns 1-3 -C $last -e cpu-clock sleep 0.5
agree "-A" 15 columns 1-4 -a -A -e cpu-clock,task-clock sleep 0.5
agree "--per-core" 15 columns 1-5 -a --per-core -e cpu-clock,task-clock sleep 0.5
agree "--per-socket" 15 columns 1-5 -a --per-socket -e cpu-clock sleep 0.5
agree "--timeout" 2 columns 1-3 --timeout 500 -e page-faults ./workload p3000 s5000 p3000
agree "-D" 1 columns 1-3 -D 500 -e page-faults ./workload p3000 s1000 p5000
agree "--append" 2 appended
agree "duration_time and user_time" 25 columns 1-3 -e duration_time,user_time ./workload b400 s800
agree "system_time" 0 columns 2,3 -e system_time ./workload p50000
agree ":W" 2 columns 1 -e '{page-faults,minor-faults:D}:W' ./workload p3000
agree "an ordinary user's group" 2 as_nobody
finish
