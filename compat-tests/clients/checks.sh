# shellcheck shell=bash
# Reporting for the test scripts. A failed check does not stop the script, which ends with `finish`.

export LC_ALL=C
failures=0

passed() {
	echo "ok      $1"
}

# failed WHAT EVIDENCE
failed() {
	echo "FAILED  $1"
	head -n 40 <<<"$2" | sed 's/^/        /'
	failures=$((failures + 1))
}

# succeeds WHAT COMMAND...
succeeds() {
	local output
	if output=$("${@:2}" 2>&1); then passed "$1"; else failed "$1" "$output"; fi
}

# prints WHAT REGEX COMMAND...: the command's output matches, whatever its status.
prints() {
	local output
	output=$("${@:3}" 2>&1) || true
	if [[ $output =~ $2 ]]; then passed "$1"; else failed "$1" "expected $2 in:"$'\n'"$output"; fi
}

# equal WHAT EXPECTED ACTUAL
equal() {
	if [ "$2" = "$3" ]; then passed "$1"; else failed "$1" "$(diff <(echo "$2") <(echo "$3"))"; fi
}

finish() {
	((failures == 0)) || {
		echo "$failures checks failed" >&2
		exit 1
	}
}
