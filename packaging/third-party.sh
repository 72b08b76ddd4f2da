#!/bin/bash
# Prints the licences of the crates that are compiled into the library and the command. Binary packages must carry them.
set -euo pipefail

cargo=${CARGO:-cargo}
host=$("$cargo" -vV | sed -n 's/^host: //p')
manifests=$("$cargo" metadata --locked --format-version 1 --filter-platform "$host" | grep -o '"manifest_path":"[^"]*"' | cut -d'"' -f4)

echo "libpfm-rs contains Rust's standard library (MIT OR Apache-2.0, copyright The Rust Project Contributors) and these crates."
# Our own crates are those that are shown with a path.
"$cargo" tree --locked --package libpfm-capi --package libpfm-cli --edges normal,no-proc-macro --prefix none --no-dedupe --format '{p} {l}' |
	grep -v ' (/' | grep . | sort -u | while read -r name version licence; do
	folder=$(dirname "$(grep -E "/$name(-${version#v})?/Cargo.toml\$" <<<"$manifests" | head -n 1)")
	printf '\n==== %s %s: %s ====\n\n' "$name" "$version" "$licence"
	# Where there is a choice, we take MIT.
	if [[ $licence != *AND* && -f $folder/LICENSE-MIT ]]; then
		cat "$folder/LICENSE-MIT"
	else
		text=$(find "$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' \) -print0 | sort -z | xargs -0r cat)
		echo "${text:-"The crate has no licence file. Its source is at $(sed -n 's/^repository = "\(.*\)"/\1/p' "$folder/Cargo.toml")"}"
	fi
done
