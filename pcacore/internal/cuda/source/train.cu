// Trains a pack of networks. The grid has a row of blocks for each trial: one
// block that runs many units, or several that share one phase of one unit.
//
// There are no atomics, and nothing is fused but the calls of fmaf, so the bits
// are those of the processor's vector kernels.

#include "layout.cuh"
#include "product.cuh"
#include "layer.cuh"
#include "loss.cuh"
#include "epoch.cuh"

// Batch is the rows of one unit. Set 0 trains, and the others are scored.
struct Batch {
  int set, number, rows;
  long long first;
  const int* order;
};

__device__ __forceinline__ int portions(long long rows, int size) { return (rows + size - 1) / size; }

// find_batch counts units from the one after the opening. Its set is set_count if none is left.
__device__ __forceinline__ Batch find_batch(const Trial& trial, int epoch, int unit) {
  for (int set = 0; set < trial.set_count; set++) {
    const long long rows = trial.sets[set].rows;
    const int size = set == 0 ? trial.batch_rows : trial.score_rows;
    if (unit < portions(rows, size)) {
      const long long first = (long long)unit * size;
      const int count = rows - first < size ? rows - first : size;
      return set == 0 ? Batch{set, unit, count, 0, trial.order + epoch * rows + first} : Batch{set, unit, count, first, nullptr};
    }
    unit -= portions(rows, size);
  }
  return {trial.set_count, 0, 0, 0, nullptr};
}

// input returns what enters a layer. While the first is frozen, training starts at 1.
__device__ __forceinline__ Rows input(const Trial& trial, const Batch& batch, int start, int l) {
  const Layer& layer = trial.layers[l];
  if (l > start) return {trial.outputs + trial.layers[l - 1].outputs, nullptr, layer.in, layer.lead};
  const Set& set = trial.sets[batch.set];
  return {(start ? set.projected : set.x) + batch.first * layer.in, batch.order, layer.in, layer.lead};
}

// For a depth of d, the phases are: forward through each layer, the loss at d,
// backward from the top, and at 2d the update of all layers.
__device__ __forceinline__ void run_phase(const Launch& launch, Trial& trial, const Progress& progress, const Batch& batch, int depth, int phase) {
  const int start = progress.frozen;
  if (phase == depth) {
    const float weight = batch.set == 0 ? 1.0f / batch.rows : 1.0f;
    if (blockIdx.x == 0) add_losses(trial, trial.tallies[batch.set], trial.sets[batch.set].labels + batch.first, batch.order, batch.rows, weight);
    return;
  }
  const Pass pass = phase < depth ? Pass::forward : phase < 2 * depth ? Pass::backward : Pass::update;
  const int first = pass == Pass::forward ? phase : pass == Pass::backward ? 2 * depth - phase : start;
  const int end = pass == Pass::update ? trial.depth : min(first + 1, trial.depth);
  if (first < start + (pass == Pass::backward) || (batch.set > 0 && pass != Pass::forward)) return;
#pragma unroll 1
  for (int l = first, tile = blockIdx.x; l < end; l++) {
    const Product product = describe(pass, trial, trial.layers[l], input(trial, batch, start, l), batch.rows);
    tile = multiply(product, tile, [&] { return destination(pass, launch, trial, progress, l, batch.number); });
  }
}

extern "C" __global__ void __launch_bounds__(threads, 2) train(const Launch launch) {
  Trial& trial = launch.trials[blockIdx.y];
  Progress& progress = launch.progress[blockIdx.y];
  const bool alone = launch.phase < 0, leader = blockIdx.x == 0 && threadIdx.x == 0;
  const int depth = alone ? trial.depth : launch.depth;
  int epoch = launch.from / launch.epoch_units, unit = launch.from % launch.epoch_units;
  for (int left = launch.to - launch.from; left > 0 && !progress.finished; left--) {
    const bool opening = unit == 0, closing = unit == launch.epoch_units - 1;
    if (opening || closing) {
      __syncthreads();  // every thread has read the progress
      if (leader && opening) open_epoch(trial, progress);
      if (leader && closing) close_epoch(trial, progress, launch.records[epoch * gridDim.y + blockIdx.y], portions(trial.sets[0].rows, trial.batch_rows));
      __syncthreads();
    } else if (const Batch batch = find_batch(trial, epoch, unit - 1); batch.set < trial.set_count) {
      const int last = !alone ? launch.phase : batch.set == 0 ? 2 * depth : depth;
#pragma unroll 1
      for (int phase = alone ? 0 : launch.phase; phase <= last; phase++) {
        run_phase(launch, trial, progress, batch, depth, phase);
        __syncthreads();
      }
    }
    epoch += closing;
    unit = closing ? 0 : unit + 1;
  }
}

// project stores a frozen first layer's outputs for the rows `from` to `to` of set `phase`.
extern "C" __global__ void __launch_bounds__(threads, 2) project(const Launch launch) {
  const Trial& trial = launch.trials[blockIdx.y];
  const Set& set = trial.sets[launch.phase];
  const Layer& layer = trial.layers[0];
  if (!set.projected || launch.from >= set.rows) return;
  const Rows x = {set.x + launch.from * layer.in, nullptr, layer.in, layer.lead};
  const Product product = describe(Pass::forward, trial, layer, x, (launch.to < set.rows ? launch.to : set.rows) - launch.from);
  multiply(product, blockIdx.x, [&] { return Destination{Pass::forward, set.projected + launch.from * layer.out, nullptr, nullptr, nullptr, layer.slope}; });
}
