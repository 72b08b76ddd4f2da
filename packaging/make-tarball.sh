#!/bin/bash
# make-tarball.sh NAME FILE: the files that git tracks and every crate that they need, in the folder NAME of a tarball.
# The same files give the same bytes.
set -euo pipefail
umask 022

name=$1 output=$(realpath -m "$2") cargo=${CARGO:-cargo}
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
top=$work/$name
mkdir -p "$top" "$(dirname "$output")"

if [ -f SOURCE-FILES ]; then
	# This tree came from such a tarball.
	tar -c --verbatim-files-from -T SOURCE-FILES SOURCE-FILES THIRD-PARTY vendor | tar -x -C "$top"
	time=$(stat -c %Y SOURCE-FILES)
else
	git ls-files >"$top/SOURCE-FILES"
	tar -c --verbatim-files-from -T "$top/SOURCE-FILES" | tar -x -C "$top"
	"$cargo" vendor --quiet --locked --respect-source-config --sync python/Cargo.toml "$top/vendor" >/dev/null
	printf '\n[source.crates-io]\nreplace-with = "vendored"\n\n[source.vendored]\ndirectory = "vendor"\n' >>"$top/.cargo/config.toml"
	{
		echo "The crates in vendor/ and their licences. Each has its own notices in its folder."
		for crate in "$top"/vendor/*; do
			echo "${crate##*/}: $(sed -n 's/^license = "\(.*\)"/\1/p' "$crate/Cargo.toml")"
		done
	} >"$top/THIRD-PARTY"
	time=$(git log -1 --format=%ct)
fi

tar -c -C "$work" --sort=name --mtime="@${SOURCE_DATE_EPOCH:-$time}" --owner=0 --group=0 --numeric-owner --mode=a+rX,go-w "$name" |
	gzip -n >"$output"
echo "$output"
