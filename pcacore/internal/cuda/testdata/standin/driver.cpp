// The driver API. It is compiled against NVIDIA's cuda.h with missing
// declarations as errors, so every name and signature is the real one.

#include <cuda.h>
#include <sys/mman.h>

#include <cstring>
#include <map>
#include <mutex>
#include <thread>

#include "standin.h"

extern "C" void standin_set(const char* name, long long value);
extern "C" long long standin_get(const char* name);

struct CUctx_st {
  int users;
  CUresult failure;  // sticks, as a real one does
  std::map<CUdeviceptr, size_t> allocations;
  size_t allocated;
  std::string ptx;
};

struct CUfunc_st {
  const Kernel* kernel;
  CUcontext context;
  unsigned most_threads;
};

namespace {

constexpr size_t page = 4096;
std::mutex mutex;
CUctx_st contexts[8];
thread_local CUcontext current;
int device_count = -1;

// call runs a call's body under the lock, unless it is the one that is to fail.
template <typename Body>
CUresult call(Body body) {
  std::lock_guard lock(mutex);
  return ++knob("calls") == knob("failing_call") ? CUDA_ERROR_UNKNOWN : body();
}

template <typename Body>
CUresult on_device(CUdevice device, Body body) {
  return call([&] { return device_count < 0 ? CUDA_ERROR_NOT_INITIALIZED : device < 0 || device >= device_count ? CUDA_ERROR_INVALID_DEVICE : (body(), CUDA_SUCCESS); });
}

template <typename Body>
CUresult in_context(Body body) {
  return call([&] { return !current || !current->users ? CUDA_ERROR_INVALID_CONTEXT : current->failure ? current->failure : body(); });
}

template <typename Body>
CUresult on_memory(CUdeviceptr at, size_t bytes, Body body) {
  return in_context([&] {
    auto next = current->allocations.upper_bound(at);
    if (next == current->allocations.begin() || at + bytes > std::prev(next)->first + std::prev(next)->second) return CUDA_ERROR_INVALID_VALUE;
    knob("copies")++;
    body();
    return CUDA_SUCCESS;
  });
}

void hang(long long milliseconds) {
  if (milliseconds) std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

size_t pages(size_t bytes) { return (bytes + page - 1) / page * page; }

void unmap(CUcontext context, CUdeviceptr at) {
  const size_t bytes = context->allocations.extract(at).mapped();
  munmap((char*)at + bytes - pages(bytes) - page, pages(bytes) + 2 * page);
  context->allocated -= bytes;
  knob("allocations")--;
}

}  // namespace

long long& knob(const std::string& name) {
  static const std::map<std::string, long long> defaults = {{"devices", 1}, {"capability_major", 7}, {"memory", 1 << 30}, {"version", 12000}};
  static std::map<std::string, long long> knobs;
  auto [entry, fresh] = knobs.try_emplace(name);
  if (fresh) {
    const char* text = getenv(("STANDIN_" + name).c_str());
    entry->second = text ? atoll(text) : defaults.contains(name) ? defaults.at(name) : 0;
  }
  return entry->second;
}

void standin_set(const char* name, long long value) { std::lock_guard lock(mutex); knob(name) = value; }
long long standin_get(const char* name) { std::lock_guard lock(mutex); return knob(name); }

CUresult cuInit(unsigned flags) {
  return call([&] {
    device_count = knob("devices");
    if (const char* list = getenv("CUDA_VISIBLE_DEVICES")) {  // it counts up to the first entry that is no device
      int visible = 0;
      for (char* end; *list >= '0' && *list <= '9' && strtol(list, &end, 10) < device_count; list = end + (*end == ',')) visible++;
      device_count = visible;
    }
    return flags ? CUDA_ERROR_INVALID_VALUE : device_count ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
  });
}

CUresult cuGetErrorName(CUresult error, const char** name) {
#define NAME(code) error == code ? #code:
  *name = NAME(CUDA_ERROR_NO_DEVICE) NAME(CUDA_ERROR_OUT_OF_MEMORY) NAME(CUDA_ERROR_LAUNCH_FAILED) NAME(CUDA_ERROR_UNKNOWN) nullptr;
  return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult, const char** text) { return *text = "the stand-in refuses", CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return call([&] { return *version = knob("version"), CUDA_SUCCESS; }); }
CUresult cuDeviceGetCount(int* count) { return on_device(0, [&] { *count = device_count; }); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return on_device(ordinal, [&] { *device = ordinal; }); }
CUresult cuDeviceGetName(char* name, int size, CUdevice device) { return on_device(device, [&] { strncpy(name, "Stand-in for a GPU", size); }); }

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return on_device(device, [&] {
    *value = attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT       ? 40
             : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? knob("capability_major")
             : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 5
                                                                         : -1;
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) { return on_device(device, [&] { (*context = &contexts[device])->users++, knob("contexts")++; }); }

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return on_device(device, [&] {
    if (CUctx_st& c = contexts[device]; --c.users == 0) {
      while (!c.allocations.empty()) unmap(&c, c.allocations.begin()->first);
      c = {};
    }
  });
}

CUresult cuCtxSetCurrent(CUcontext context) { return call([&] { return current = context, CUDA_SUCCESS; }); }
CUresult cuCtxSynchronize() { return in_context([] { return hang(knob("hang_ms")), CUDA_SUCCESS; }); }

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return in_context([&] { return current->ptx = (const char*)image, *module = (CUmodule)current, CUDA_SUCCESS; });
}

// The PTX is not run, but must agree with the source on each kernel's argument.
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return in_context([&] {
    const Kernel* kernel = find_kernel(name);
    const size_t entry = current->ptx.find(std::string(".entry ") + name + "(");
    if (module != (CUmodule)current || !kernel || entry == std::string::npos) return CUDA_ERROR_NOT_FOUND;
    size_t argument_bytes;
    unsigned most_threads;
    if (sscanf(&current->ptx[entry], "%*[^[][%zu] ) .maxntid %u", &argument_bytes, &most_threads) != 2 || argument_bytes != kernel->argument_bytes) {
      return CUDA_ERROR_INVALID_PTX;
    }
    return *function = new CUfunc_st{kernel, current, most_threads}, CUDA_SUCCESS;
  });
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return in_context([&] { return *total = knob("memory"), *free = *total - current->allocated, CUDA_SUCCESS; });
}

// An allocation is full of NaN, and ends at a page that cannot be touched.
CUresult cuMemAlloc(CUdeviceptr* at, size_t bytes) {
  return in_context([&] {
    if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
    if (current->allocated + bytes + knob("hidden_memory") > (size_t)knob("memory")) return CUDA_ERROR_OUT_OF_MEMORY;
    char* start = (char*)mmap(nullptr, pages(bytes) + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start + page, pages(bytes), PROT_READ | PROT_WRITE)) return CUDA_ERROR_OUT_OF_MEMORY;
    memset(start + page, 0xff, pages(bytes));
    *at = (CUdeviceptr)(start + page + pages(bytes) - bytes);
    current->allocations[*at] = bytes, current->allocated += bytes, knob("allocations")++;
    return CUDA_SUCCESS;
  });
}

CUresult cuMemFree(CUdeviceptr at) {
  return in_context([&] { return current->allocations.count(at) ? (unmap(current, at), CUDA_SUCCESS) : CUDA_ERROR_INVALID_VALUE; });
}

CUresult cuMemsetD8(CUdeviceptr at, unsigned char value, size_t bytes) { return on_memory(at, bytes, [&] { memset((void*)at, value, bytes); }); }
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) { return on_memory(to, bytes, [&] { memcpy((void*)to, from, bytes); }); }
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) { return on_memory(from, bytes, [&] { memcpy(to, (void*)from, bytes); }); }

// A launch that goes wrong succeeds, and its failure shows in the next call.
CUresult cuLaunchKernel(CUfunction f, unsigned width, unsigned height, unsigned depth, unsigned threads, unsigned threads_y, unsigned threads_z,
                        unsigned dynamic_bytes, CUstream stream, void** arguments, void** extra) {
  return in_context([&] {
    const bool grid = width >= 1 && width < 1u << 31 && height >= 1 && height <= 65535 && depth == 1;
    const bool block = threads >= 1 && threads <= std::min(f->most_threads, 1024u) && threads_y == 1 && threads_z == 1;
    if (f->context != current) return CUDA_ERROR_INVALID_HANDLE;
    if (!grid || !block || shared_bytes() + dynamic_bytes > 48 << 10 || stream || extra) return CUDA_ERROR_INVALID_VALUE;
    if (++knob("launches") == knob("failing_launch") || !run_grid(*f->kernel, width, height, threads, arguments[0])) current->failure = CUDA_ERROR_LAUNCH_FAILED;
    return CUDA_SUCCESS;
  });
}
