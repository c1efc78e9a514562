// Softmax and cross-entropy, operation for operation as on the processor.

constexpr double ln2 = 0.693147180559945309417232121458176568;

__device__ __forceinline__ float exponential(float x) {
  if (x < -60) return 0;
  const float rounder = 0x1.8p23f + 127, shifted = x * 1.44269504088896340736f + rounder, n = shifted - rounder;
  const float rest = x - n * (355.0f / 512) - n * (float)(ln2 - 355.0 / 512);
  const float taylor[] = {1.0f / 720, 1.0f / 120, 1.0f / 24, 1.0f / 6, 1.0f / 2, 1, 1};
  float sum = 1.0f / 5040;
#pragma unroll
  for (int i = 0; i < 7; i++) sum = sum * rest + taylor[i];
  return sum * __uint_as_float(__float_as_uint(shifted) << 23);
}

// logarithm is for x >= 1.
__device__ __forceinline__ double logarithm(double x) {
  int exponent;
  const double fraction = frexp(x, &exponent), s = (2 * fraction - 1) / (2 * fraction + 1);
  double series = 0;
#pragma unroll 1
  for (double odd = 35; odd > 0; odd -= 2) series = series * s * s + 1 / odd;
  return (exponent - 1) * ln2 + 2 * s * series;
}

struct Scored {
  double gap[threads];
  float sum[threads];
  int right[threads];
};

__shared__ Scored scored;

// softmax turns one row of logits into probabilities times weight, less weight at the label.
__device__ __forceinline__ void softmax(float* to, const float* logits, int classes, int label, float weight) {
  float top = logits[0], sum = 0, best = 0;
  for (int c = 1; c < classes; c++) top = logits[c] > top ? logits[c] : top;
  for (int c = 0; c < classes; c++) sum += to[c] = exponential(logits[c] - top);
  const float factor = weight / sum;
  int predicted = 0;
  for (int c = 0; c < classes; c++) {
    const float p = to[c] * factor;
    if (p > best) best = p, predicted = c;
    to[c] = c == label ? p - weight : p;
  }
  scored.gap[threadIdx.x] = (double)top - (double)logits[label];
  scored.sum[threadIdx.x] = sum;
  scored.right[threadIdx.x] = predicted == label;
}

// add_losses gives each row a thread, and lets one thread add them up in order.
__device__ __forceinline__ void add_losses(Trial& trial, Tally& tally, const int* labels, const int* order, int rows, float weight) {
  const Layer& last = trial.layers[trial.depth - 1];
  for (int first = 0; first < rows; first += threads) {
    const int row = first + threadIdx.x;
    if (first > 0) __syncthreads();  // the rows before have been added
    if (row < rows) {
      const long long at = last.outputs + (long long)row * last.out;
      softmax(trial.gradients + at, trial.outputs + at, last.out, labels[order ? order[row] : row], weight);
    }
    __syncthreads();
    if (threadIdx.x > 0) continue;
    Tally t = tally;
    for (int i = 0, count = min(threads, rows - first); i < count; i++) {
      t.gaps += scored.gap[i];
      t.product *= scored.sum[i];
      t.right += scored.right[i];
      if ((i % 8 == 7 || i == count - 1) && t.product > 0x1p512) t.product *= 0x1p-512, t.exponent += 512;
    }
    tally = t;
  }
}
