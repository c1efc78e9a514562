#!/usr/bin/env bash
# Checks and times the CUDA back end on a real GPU, in under eight minutes.
#
#   bench/gpu.sh build   anywhere with Go: writes the test binaries to bench/bin
#   bench/gpu.sh         on the GPU machine, which needs only those, the driver and PyTorch
#
# PCSWEEP_DATA_DIR names the catalogue's files. Other arguments go to gpu.py.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ "${1:-}" = build ]; then
  mkdir -p bench/bin
  CGO_ENABLED=0 GOOS=linux go test -c -trimpath -ldflags='-s -w' -o bench/bin ./pcacore/gpu ./internal/study/mlp/runner
  gzip -f bench/bin/*.test
  exit
fi

[ -d "${PCSWEEP_DATA_DIR:-}" ] || { echo "PCSWEEP_DATA_DIR must name the folder of the catalogue's files" >&2; exit 2; }
bin=$(mktemp -d)
trap 'rm -rf "$bin"' EXIT
for name in gpu runner; do
  gunzip -c "bench/bin/$name.test.gz" >"$bin/$name" || { echo "Run 'bench/gpu.sh build' first." >&2; exit 2; }
  chmod +x "$bin/$name"
done
export PCSWEEP_TEST_GPU=1

status=0
echo "== Conformance"
"$bin/gpu" -test.timeout 50s
"$bin/runner" -test.timeout 40s -test.run GPU

if command -v compute-sanitizer >/dev/null; then
  for tool in memcheck racecheck; do
    echo "== Conformance under $tool"
    timeout 45 compute-sanitizer --tool "$tool" --error-exitcode 1 "$bin/gpu" -test.run 'MixedPacks|Plateau' -rapid.checks 10 ||
      { echo "$tool failed, or ran out of time (status $?)"; status=1; }
  done
else
  echo "== compute-sanitizer is not installed, and was not run"
fi

echo "== Speed"
timeout 290 "${PYTHON:-python3}" bench/gpu.py "$bin/runner" "$@"
exit "$status"
