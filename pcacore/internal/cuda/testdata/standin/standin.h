// A stand-in for libcuda.so.1, for tests only. It runs the kernels' own source
// on the processor, and is strict where a real card is lucky.
#pragma once

#include <string>

// knob is a setting or a counter, which tests reach through standin_set and
// standin_get. The variable STANDIN_name gives its first value.
long long& knob(const std::string& name);

struct Kernel {
  const char* name;
  void (*run)(const void* argument);
  size_t argument_bytes;
};

const Kernel* find_kernel(const std::string& name);
size_t shared_bytes();

// run_grid returns false if the threads of a block part ways at a barrier.
bool run_grid(const Kernel& kernel, unsigned width, unsigned height, unsigned threads, const void* argument);

// What a kernel sees of its thread.
struct Index {
  unsigned x, y;
};
extern Index threadIdx, blockIdx, gridDim;
extern long long useful_products;
void barrier(int number);
void poison_shared();
