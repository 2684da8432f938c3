#!/usr/bin/env bash
# compare.sh PATTERN OLD [NEW] runs the benchmarks that match PATTERN at two git
# revisions, or at OLD and in the work tree. It fails if one is significantly slower:
# by more than THRESHOLD percent, at p < 0.01. `make bench-compare` calls it.
set -euo pipefail
pattern=$1 old=$2 new=${3:-}
threshold=${THRESHOLD:-5}
read -ra benchstat <<<"${BENCHSTAT:-benchstat}"

cd "$(git rev-parse --show-toplevel)"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build() {
	local source=.
	if [[ -n $2 ]]; then
		source=$work/$1.src
		mkdir "$source"
		git archive "$2" | tar -x -C "$source"
	fi
	go test -C "$source" -c -o "$work/$1.test" ./bench
}
build old "$old"
build new "$new"

# The two take turns, so that a drift in the machine's speed falls on both.
for ((round = 1; round <= ${ROUNDS:-8}; round++)); do
	echo "round $round" >&2
	for side in old new; do
		(cd bench && "$work/$side.test" -test.run '^$' -test.bench "$pattern" -test.benchtime "${BENCHTIME:-200ms}") >>"$work/$side" ||
			{ tail "$work/$side" >&2 && exit 1; }
	done
done

compare() { "${benchstat[@]}" -alpha 0.01 -filter .unit:ns/op "$@" "old=$work/old" "new=$work/new"; }
compare
compare -format csv 2>/dev/null | awk -F, -v threshold="$threshold" '
	$7 !~ /^p=/ { next }
	{ compared++ }
	$6 + 0 > threshold { print "slower: " $1 " " $6; slower++ }
	END {
		if (!compared) print "no benchmark ran at both revisions"
		exit slower || !compared
	}'
