"""A sweep whose trials cost next to nothing, so that what remains is pcsweep's own cost."""

LEARNING_RATES = 100
MOST_VARIANCES = 10


def tiny_sweep(trials: int, first_seed: int = 0) -> str:
    """Returns a sweep file of 100 one-epoch trials, or of a multiple of 1,000."""
    variances = min(MOST_VARIANCES, trials // LEARNING_RATES)
    seeds = list(range(first_seed, first_seed + trials // (variances * LEARNING_RATES)))
    variance = f"{{from: 0.5, to: 0.95, count: {variances}}}" if variances > 1 else "0.95"
    return f"""datasets: [heart]
seeds: {seeds}
params:
  method: pcsinit
  epochs: 1
  variance: {variance}
  learning_rate: {{from: 1e-4, to: 1e-2, count: {LEARNING_RATES}, log: true}}
"""
