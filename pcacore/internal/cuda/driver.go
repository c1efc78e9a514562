// Package cuda calls NVIDIA's driver without cgo, and holds the training
// kernels as PTX. Nothing is loaded until Open is called.
package cuda

import (
	"fmt"
	"unsafe"
)

// driver holds the functions of the driver API that are used. Each field's tag
// is its symbol, with the version that cuda.h's macros choose.
type driver struct {
	Init            func(flags uint32) result                            `symbol:"cuInit"`
	Version         func(version *int32) result                          `symbol:"cuDriverGetVersion"`
	ErrorName       func(code result, name **byte) result                `symbol:"cuGetErrorName"`
	ErrorString     func(code result, text **byte) result                `symbol:"cuGetErrorString"`
	DeviceCount     func(count *int32) result                            `symbol:"cuDeviceGetCount"`
	Device          func(device *int32, ordinal int32) result            `symbol:"cuDeviceGet"`
	DeviceName      func(name *byte, size, device int32) result          `symbol:"cuDeviceGetName"`
	DeviceAttribute func(value *int32, attribute, device int32) result   `symbol:"cuDeviceGetAttribute"`
	RetainContext   func(context *uintptr, device int32) result          `symbol:"cuDevicePrimaryCtxRetain"`
	ReleaseContext  func(device int32) result                            `symbol:"cuDevicePrimaryCtxRelease_v2"`
	SetContext      func(context uintptr) result                         `symbol:"cuCtxSetCurrent"`
	Synchronize     func() result                                        `symbol:"cuCtxSynchronize"`
	LoadModule      func(module *uintptr, ptx string) result             `symbol:"cuModuleLoadData"`
	Function        func(f *uintptr, module uintptr, name string) result `symbol:"cuModuleGetFunction"`
	MemoryInfo      func(free, total *uint64) result                     `symbol:"cuMemGetInfo_v2"`
	Allocate        func(at *Pointer, bytes uint64) result               `symbol:"cuMemAlloc_v2"`
	Free            func(at Pointer) result                              `symbol:"cuMemFree_v2"`
	Fill            func(at Pointer, value uint8, bytes uint64) result   `symbol:"cuMemsetD8_v2"`
	CopyToDevice    func(to Pointer, from *byte, bytes uint64) result    `symbol:"cuMemcpyHtoD_v2"`
	CopyFromDevice  func(to *byte, from Pointer, bytes uint64) result    `symbol:"cuMemcpyDtoH_v2"`
	Launch          launchFunction                                       `symbol:"cuLaunchKernel"`
}

type launchFunction func(f uintptr, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes uint32, stream uintptr, parameters *unsafe.Pointer, extra uintptr) result

// Values from cuda.h.
type result int32

const (
	success     result = 0
	outOfMemory result = 2

	multiprocessorCount = 16
	capabilityMajor     = 75
	capabilityMinor     = 76
)

// Error is a call that the driver refused.
type Error struct {
	call, cause string
	code        result
}

func (e *Error) Error() string { return e.call + ": " + e.cause }

// OutOfMemory reports whether a smaller request might succeed.
func (e *Error) OutOfMemory() bool { return e.code == outOfMemory }

func (d *driver) check(call string, code result) error {
	if code == success {
		return nil
	}
	cause := fmt.Sprint("CUDA error ", code)
	var name, text *byte
	if d.ErrorName(code, &name) == success && d.ErrorString(code, &text) == success {
		cause = fmt.Sprintf("%s (%s)", cString(text), cString(name))
	}
	return &Error{call, cause, code}
}

func cString(text *byte) string {
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(text, n))
}
