// The three products of a layer. They share one call of multiply, since three
// would each keep their own addresses in registers.

enum class Pass { forward, backward, update };

// describe returns a pass's product for some rows, where x enters the layer.
__device__ __forceinline__ Product describe(Pass pass, const Trial& trial, const Layer& layer, const Rows& x, int rows) {
  const Rows weights = {trial.weights + layer.weights, nullptr, layer.out, 0};
  const Rows dy = {trial.gradients + layer.outputs, nullptr, layer.out, 0};
  if (pass == Pass::forward) return {x, weights, true, false, rows, layer.out, layer.lead + layer.in};
  if (pass == Pass::update) return {x, dy, false, false, layer.lead + layer.in, layer.out, rows};
  return {dy, {weights.values + layer.lead * layer.out, nullptr, layer.out, 0}, true, true, rows, layer.in, layer.out};
}

__device__ __forceinline__ float sloped(float sum, bool below_zero, float slope) { return !below_zero ? sum : slope == 0 ? 0.0f : sum * slope; }

__device__ __forceinline__ float flush(float x, float least) { return fabsf(x) < least ? 0.0f : x; }

// Destination takes the sums of a pass.
struct Destination {
  Pass pass;
  float *to, *gate, *first, *second;
  float slope, rate, root_scale;
  bool fresh;  // the first step ignores the stored moments, which is how Adam is reset

  // put takes the first `count` of some neighbouring sums. It loads before it
  // stores, or each load would wait for the store before it.
  template <int wide>
  __device__ void put(long long at, int count, const float (&sums)[wide]) const {
    float old[wide] = {}, old_first[wide] = {}, old_second[wide] = {};
#pragma unroll
    for (int j = 0; j < wide; j++) {
      if (j < count && pass != Pass::forward) old[j] = (pass == Pass::update ? to : gate)[at + j];
      if (j < count && pass == Pass::update && !fresh) old_first[j] = first[at + j], old_second[j] = second[at + j];
    }
#pragma unroll
    for (int j = 0; j < wide; j++) {
      if (j >= count) break;
      if (pass != Pass::update) {
        to[at + j] = sloped(sums[j], pass == Pass::forward ? sums[j] < 0 : !(old[j] > 0), slope);
        continue;
      }
      // Adam, operation for operation as on the processor.
      const float g = flush(sums[j], 0x1p-50f), m = flush(0.9f * old_first[j] + 0.1f * g, 0x1p-90f);
      float v = 0.999f * old_second[j] + 0.001f * g * g;
      if (v < 0x1p-120f) v = 0x1p-120f;
      first[at + j] = m;
      second[at + j] = v;
      to[at + j] = old[j] - rate * m / (sqrtf(v) * root_scale + 1e-8f);
    }
  }
};

// destination returns that of a pass through layer l, in the epoch's batch `number`.
__device__ __forceinline__ Destination destination(Pass pass, const Launch& launch, const Trial& trial, const Progress& progress, int l, int number) {
  const Layer& layer = trial.layers[pass == Pass::backward ? l - 1 : l];
  float* outputs = trial.outputs + layer.outputs;
  if (pass != Pass::update) return {pass, pass == Pass::forward ? outputs : trial.gradients + layer.outputs, outputs, nullptr, nullptr, layer.slope};
  const long long taken = (l == 0 ? progress.first_steps : progress.later_steps) + (long long)number;
  const Correction& correction = launch.corrections[taken < launch.correction_count ? taken : launch.correction_count - 1];
  const float rate = trial.learning_rate / correction.first;
  const long long at = layer.weights;
  return {pass, trial.weights + at, nullptr, trial.first + at, trial.second + at, 0, rate, (float)correction.root_scale, taken == 0};
}
