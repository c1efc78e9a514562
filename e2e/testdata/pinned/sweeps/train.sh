# Usage: sh train.sh X EPOCHS FAILING_X
x=$1
epochs=$2
if [ "$x" = "$3" ]; then
  echo "x = $x is refused" >&2
  exit 7
fi

epoch=$(cat "$PCSWEEP_CHECKPOINT/done" 2>/dev/null || echo 0)
echo "x = $x starts after epoch $epoch"
while [ "$epoch" -lt "$epochs" ]; do
  epoch=$((epoch + 1))
  if [ "$epoch" = "$HANG_AT_EPOCH" ]; then
    sleep 600
  fi
  score=$(($(cat offset.txt) + epoch - (x - 40) * (x - 40)))
  echo "{\"epoch\": $epoch, \"score\": $score}" >>"$PCSWEEP_METRICS"
  echo "$epoch" >"$PCSWEEP_CHECKPOINT/next"
  mv "$PCSWEEP_CHECKPOINT/next" "$PCSWEEP_CHECKPOINT/done"
done
