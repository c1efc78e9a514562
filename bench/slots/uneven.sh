# Usage: uneven.sh X Y LOG. Sleeps for a lognormal time with a mean of one second, and notes in LOG when it ran.
began=$(date +%s.%N)
sleep "$(awk -v x="$1" -v y="$2" 'BEGIN {
  srand(int(1e9 * x + 1e6 * y) % 2147483647)
  normal = sqrt(-2 * log(1 - rand())) * cos(6.2831853 * rand())
  printf "{\"loss\": %.9f}\n", (x - 0.3)^2 + (y - 0.6)^2 >>ENVIRON["PCSWEEP_METRICS"]
  print exp(normal - 0.5)
}')"
echo "$began $(date +%s.%N)" >>"$3"
