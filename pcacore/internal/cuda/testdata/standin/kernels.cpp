// The kernels' source, compiled as plain C++.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "standin.h"

static float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
static unsigned __float_as_uint(float x) { return std::bit_cast<unsigned>(x); }
using std::min;

static float counted_fmaf(float a, float b, float c) {
  useful_products += a * b != 0;
  return fmaf(a, b, c);
}

#define fmaf counted_fmaf
#define __device__
#define __global__ [[gnu::visibility("hidden")]]
#define __forceinline__ static inline
#define __launch_bounds__(...)
#define __shared__ [[gnu::section("shared_memory")]] static
#define __syncthreads() barrier(__COUNTER__ + 1)

#pragma GCC diagnostic ignored "-Wmissing-declarations"
#include "../../source/train.cu"

static const long long barriers = knob("barriers") = __COUNTER__;

// The linker marks the ends of a section.
extern char __start_shared_memory[], __stop_shared_memory[];

size_t shared_bytes() { return __stop_shared_memory - __start_shared_memory; }

void poison_shared() { memset(__start_shared_memory, 0xff, shared_bytes()); }

const Kernel* find_kernel(const std::string& name) {
  static const Kernel kernels[] = {
      {"train", [](const void* argument) { train(*(const Launch*)argument); }, sizeof(Launch)},
      {"project", [](const void* argument) { project(*(const Launch*)argument); }, sizeof(Launch)},
  };
  for (const Kernel& k : kernels) {
    if (name == k.name) return &k;
  }
  return nullptr;
}
