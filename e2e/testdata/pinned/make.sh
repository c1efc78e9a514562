#!/usr/bin/env bash
# Runs the files in sweeps/ with one release of pcsweep, and keeps the store and
# what the commands printed. The tests named TestPinned hold later code to both.
#
# Usage: make.sh PCSWEEP STORE PRINTED   (the two folders must not exist yet)
#
# ../store-1-full and printed/ come from commit 9de480f on amd64 with AVX2.
set -euo pipefail
pcsweep=$(realpath "$1")
store=$(realpath "$2")
printed=$(realpath "$3")
sweeps=$(realpath "$(dirname "$0")/sweeps")
unset "${!PCSWEEP_@}" "${!TEMPORAL_@}"

# A store records a few paths, so the work is done in a folder with a neutral name.
lab=/tmp/lab
mkdir "$lab" "$store" "$printed"
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$lab"' EXIT
cp "$sweeps"/* "$lab"
cd "$lab"

# record FILE CODE ARGUMENT... keeps a command's output, and checks its exit code.
record() {
  local file=$printed/$1 want=$2 code=0
  shift 2
  mkdir -p "$(dirname "$file")"
  "$pcsweep" "$@" >"$file" || code=$?
  [ "$code" = "$want" ]
}

# await COMMAND... repeats a command until it succeeds, for about a minute.
await() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    [ "$SECONDS" -lt "$deadline" ]
    sleep 0.05
  done
}

has_one_trial() { "$pcsweep" results "$1" --table trials --format json 2>/dev/null | grep -q trial_id; }
checkpoints() { find .pcsweep/store/checkpoints -name '*.arrows' | sort; }
new_checkpoints() { checkpoints | comm -13 checkpoints-before -; }
has_new_checkpoint() { new_checkpoints | grep -q .; }
has_saved_epoch_two() { new_checkpoints | xargs -r grep -qs '"epoch": 2'; }

# trial_of SWEEP N prints the id of a sweep's N-th trial.
trial_of() { "$pcsweep" results "$1" --table trials --format csv | sed -n "$(($2 + 1))p" | cut -d, -f1; }

## Runs that reach their end, in a new store.

finished=(mlp:0 overlap:0 explained:0 pcr:0 halving:0 command:1 command-search:1) # with their exit codes
for sweep in "${finished[@]}"; do
  name=${sweep%:*}
  record "fresh/$name-plan.json" 0 plan "$name.yaml" --json
  record "fresh/$name-run.json" "${sweep#*:}" run "$name.yaml" --json
  record "fresh/$name-status.json" 0 status "$name" --json
done
record fresh/mlp-explain.json 0 explain mlp --method pca-nn --seed 0 --rows 4 --background 5 --local 1 --json
record fresh/list.json 0 list --json

## A run that gets Ctrl-C, one that is killed, and a schedule.

checkpoints >checkpoints-before
"$pcsweep" run interrupted.yaml --slots 2 --checkpoint-every 100ms &
await has_one_trial interrupted
await has_new_checkpoint
kill -INT $!
wait $! || [ $? = 130 ]
reached=$(basename "$(new_checkpoints | tail -n 1)" | cut -d- -f1)

checkpoints >checkpoints-before
HANG_AT_EPOCH=3 "$pcsweep" run killed.yaml --slots 2 --checkpoint-every 100ms &
await has_one_trial killed
await has_saved_epoch_two
kill -KILL $!
wait $! || true
cp -R .pcsweep/store/. "$store"

# In a home of its own, since this one's server would go on with the killed run.
"$pcsweep" up --home scheduler --store "$store" &
"$pcsweep" schedule create scheduled.yaml --home scheduler --cron "30 2 29 2 *" --timezone Europe/Oslo --fresh-seeds
kill -INT $!
wait $!

## What the same release makes of a copy of that store, in another home.

mkdir copy
cp "$sweeps"/* copy
cd copy

new_copy() {
  rm -rf .pcsweep
  mkdir .pcsweep
  cp -R "$store" .pcsweep/store
}

new_copy
record copy/list.json 0 list --json
for name in interrupted killed; do
  record "copy/$name-status.json" 0 status "$name" --json
  for table in trials epochs summary; do
    record "copy/$name-$table.arrow" 0 results "$name" --table "$table" --format arrow
  done
done
record copy/predict.arrow 0 predict "$(trial_of mlp 1)" plants.csv --sweep mlp --format arrow
record copy/model.onnx 0 export "$(trial_of mlp 1)" --sweep mlp -o -

for sweep in "${finished[@]}"; do
  name=${sweep%:*}
  record "copy/$name-status.json" 0 status "$name" --json
  record "copy/$name-plan.json" 0 plan "$name.yaml" --json
  record "copy/$name-run.json" "${sweep#*:}" run "$name.yaml" --json
done

new_copy
record copy/overlap-explain.json 0 explain overlap --rows 4 --background 5 --local 1 --json
record copy/overlap-attributions.arrow 0 results overlap --table attributions --format arrow

sed -i 's/epochs: 3/epochs: 5/' mlp.yaml
record copy/longer-run.json 0 run mlp.yaml --json
record copy/longer-epochs.arrow 0 results mlp --table epochs --format arrow

sed "s/1000000/$((10#$reached + 1))/" interrupted.yaml >"$printed/copy/resumed.yaml"
cp "$printed/copy/resumed.yaml" .
record copy/resumed-run.json 0 run resumed.yaml --json
record copy/resumed-epochs.arrow 0 results resumed --table epochs --format arrow

"$pcsweep" up &
record copy/schedule-list.json 0 schedule list --json
kill -INT $!
wait $!
