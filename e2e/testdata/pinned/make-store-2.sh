#!/usr/bin/env bash
# Makes a store with each kind of record and of journal that store format 2 has. TestPinnedSecondStore holds later code to it.
#
# Usage: make-store-2.sh PCSWEEP STORE   (the folder must not exist yet)
set -euo pipefail
pcsweep=$(realpath "$1")
store=$(realpath "$2")
sweeps=$(realpath "$(dirname "$0")/sweeps")
unset "${!PCSWEEP_@}" "${!TEMPORAL_@}"

# A store records a few paths, so the work is done in a folder with a neutral name.
lab=/tmp/lab
mkdir "$lab" "$store"
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$lab"' EXIT
cp "$sweeps"/* "$lab"
cd "$lab"

for name in mlp explained pcr halving asha pbt; do
  "$pcsweep" run "$name.yaml"
done
"$pcsweep" run command.yaml || [ $? = 1 ] # one of its trials fails

HANG_AT_EPOCH=3 "$pcsweep" run killed.yaml --slots 2 --checkpoint-every 100ms &
until "$pcsweep" results killed --table trials --format csv 2>/dev/null | grep -q ,ok, && grep -rqs '"epoch": 2' .pcsweep/store/checkpoints; do
  sleep 0.1
done
kill -KILL $!
wait $! || true

cp -R .pcsweep/store/. "$store"
find "$store" -name report.html -delete # they are large, and no part of the promise
