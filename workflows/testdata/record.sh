#!/usr/bin/env bash
# Records the histories of a search with halving, and of explaining it afterwards.
# Usage: record.sh PCSWEEP PREFIX   (with temporal and python3 on PATH)
set -euo pipefail
pcsweep=$(realpath "$1")
prefix=$(dirname "$(realpath "$0")")/$2
cd "$(mktemp -d)"

cat >s.yaml <<'END'
datasets: [{name: toy, generate: ssin, rows: 60, features: 4}]
seeds: 1
search: {algorithm: tpe, configurations: 12, stopping: {min_epochs: 1}}
params: {method: pca-nn, epochs: 3, learning_rate: {min: 1e-4, max: 1}}
END
"$pcsweep" up --port 7277 &
trap 'kill $!' EXIT
run=$("$pcsweep" run s.yaml --detach --json | python3 -c 'import json, sys; print(json.load(sys.stdin)["run"])')
"$pcsweep" status s --watch

# Writes an event a line, without the name of this machine.
save() {
  temporal workflow show --address 127.0.0.1:7277 --workflow-id "$1" --output json |
    python3 -c 'import json, sys
events = [json.dumps(event, separators=(",", ":")) for event in json.load(sys.stdin)["events"]]
print("{\"events\":[\n" + ",\n".join(events) + "\n]}")' |
    sed -E "s/\"(identity|name)\":\"[^\"]*$(hostname)[^\"]*\"/\"\\1\":\"worker\"/g" >"$prefix-$2.json"
}
save default/s search
save "default/s/$run/toy" search-dataset
"$pcsweep" explain s
save default/s:explain explain
save "default/s:explain/$run/toy" explain-dataset
