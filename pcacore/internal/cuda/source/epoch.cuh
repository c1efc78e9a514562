// The opening and closing of an epoch, each the work of one thread.

constexpr int patience = 10;
constexpr double improvement = 0.99;

__device__ __forceinline__ void open_epoch(Trial& trial, Progress& progress) {
  const bool frozen = progress.epochs < trial.freeze && !(trial.plateau && progress.stale >= patience);
  if (progress.frozen && !frozen && trial.reset_adam) progress.first_steps = progress.later_steps = 0;
  progress.frozen = frozen;
  for (int s = 0; s < max_sets; s++) trial.tallies[s] = {0, 1, 0, 0};
}

__device__ __forceinline__ void close_epoch(const Trial& trial, Progress& progress, Record& record, int batches) {
  bool finite = true;
#pragma unroll 1
  for (int s = 0; s < trial.set_count; s++) {
    const Tally& t = trial.tallies[s];
    record.loss[s] = (t.gaps + t.exponent * ln2 + logarithm(t.product)) / trial.sets[s].rows;
    record.accuracy[s] = (double)t.right / trial.sets[s].rows;
    finite = finite && record.loss[s] - record.loss[s] == 0;
  }
  record.frozen = progress.frozen;
  if (!progress.frozen) {
    progress.first_steps += batches;
  } else if (progress.epochs == 0 || record.loss[0] < improvement * progress.best_loss) {
    progress.best_loss = record.loss[0];
    progress.stale = 0;
  } else {
    progress.stale++;
  }
  progress.later_steps += batches;
  progress.finished = ++progress.epochs == trial.last_epoch || !finite;
}
