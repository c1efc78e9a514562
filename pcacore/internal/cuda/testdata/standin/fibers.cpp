// Runs a grid block by block, with a fiber for each thread. A fiber runs until
// its next barrier, so a missing one shows in some order of the fibers.

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "standin.h"

Index threadIdx, blockIdx, gridDim;
long long useful_products;

// swap_stacks saves the registers that a call must keep. ucontext would also
// save the signal mask, which takes ten times as long as the kernels' work.
extern "C" void swap_stacks(void** from, void* to);
asm(R"(
  .pushsection .text
swap_stacks:
  .irp r, rbp, rbx, r12, r13, r14, r15
  push %\r
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp r, r15, r14, r13, r12, rbx, rbp
  pop %\r
  .endr
  pop %rax
  jmp *%rax
  .popsection
)");

namespace {

constexpr int ended = -1, most_threads = 1024;

struct Fiber {
  alignas(16) void* stack[2040];  // not a power of two, which would crowd a few cache sets
  void* saved;
  int waits_at;
  long long products;
} fibers[most_threads];

void* scheduler;
const Kernel* running;
const void* running_argument;
long long skipped_barrier;

void pause_at(int number) {
  Fiber& f = fibers[threadIdx.x];
  f.waits_at = number;
  swap_stacks(&f.saved, scheduler);
}

void enter() {
  running->run(running_argument);
  pause_at(ended);
}

// arrange puts threads or blocks in the order that the knob asks for: forward, reversed or shuffled.
void arrange(std::vector<unsigned>& order, long long kind) {
  static std::minstd_rand random;
  std::iota(order.begin(), order.end(), 0);
  if (kind == 1) std::reverse(order.begin(), order.end());
  if (kind == 2) std::shuffle(order.begin(), order.end(), random);
}

bool run_block(unsigned threads, long long kind) {
  poison_shared();
  for (unsigned i = 0; i < threads; i++) {
    void** entry = std::end(fibers[i].stack) - 2;  // aligned as if enter had been called
    *entry = (void*)enter;
    fibers[i].saved = entry - 6;
    fibers[i].products = 0;
  }
  std::vector<unsigned> order(threads);
  do {
    arrange(order, kind);
    for (unsigned i : order) {
      threadIdx.x = i;
      useful_products = 0;
      swap_stacks(&scheduler, fibers[i].saved);
      fibers[i].products += useful_products;
      if (fibers[i].waits_at != fibers[order[0]].waits_at) return false;
    }
  } while (fibers[0].waits_at != ended);
  return true;
}

}  // namespace

void barrier(int number) {
  if (number != skipped_barrier) pause_at(number);
}

bool run_grid(const Kernel& kernel, unsigned width, unsigned height, unsigned threads, const void* argument) {
  running = &kernel, running_argument = argument, skipped_barrier = knob("skipped_barrier"), gridDim = {width, height};
  const long long kind = knob("order");
  std::vector<unsigned> blocks(width * height), working(height);
  arrange(blocks, kind);
  for (unsigned block : blocks) {
    blockIdx = {block % width, block / width};
    if (!run_block(threads, kind)) return false;
    long long busiest = 0, all = 0;
    for (unsigned i = 0; i < threads; i++) busiest = std::max(busiest, fibers[i].products), all += fibers[i].products;
    knob("products") += all;
    knob("products_of_busiest_threads") += busiest;
    working[blockIdx.y] += all > 0;
  }
  knob("working_blocks") += working[0];
  knob("launches_of_under_20_blocks") += working[0] > 0 && working[0] < 20;
  return true;
}
