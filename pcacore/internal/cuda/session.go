package cuda

import (
	"errors"
	"runtime"
	"sync/atomic"
	"unsafe"
)

// Pointer is an address on a device.
type Pointer uint64

// Session is a run of calls to one device. After one has failed, the others do nothing.
type Session struct {
	// Abandoned, once set, fails the calls that are still to come.
	Abandoned *atomic.Bool
	device    *Device
	err       error
}

// Failed reports whether a call has.
func (s *Session) Failed() bool { return s.err != nil }

func (s *Session) call(name string, call func() result) {
	if s.err == nil && s.Abandoned != nil && s.Abandoned.Load() {
		s.err = errors.New("abandoned")
	} else if s.err == nil {
		s.err = s.device.check(name, call())
		s.device.Answers.Add(1)
	}
}

// Memory returns the device's unused bytes, and all that it has.
func (s *Session) Memory() (int, int) {
	var free, total uint64
	s.call("cuMemGetInfo", func() result { return s.device.MemoryInfo(&free, &total) })
	return int(free), int(total)
}

// Allocate returns memory that holds anything, or 0 if it fails.
func (s *Session) Allocate(bytes int) (at Pointer) {
	s.call("cuMemAlloc", func() result { return s.device.Allocate(&at, uint64(bytes)) })
	if s.err != nil {
		return 0
	}
	return at
}

// Free gives an allocation back.
func (s *Session) Free(at Pointer) { s.call("cuMemFree", func() result { return s.device.Free(at) }) }

// Clear zeroes memory.
func (s *Session) Clear(at Pointer, bytes int) {
	s.call("cuMemsetD8", func() result { return s.device.Fill(at, 0, uint64(bytes)) })
}

// Upload copies to the device, once the launches so far are done.
func (s *Session) Upload(to Pointer, from []byte) {
	s.call("cuMemcpyHtoD", func() result { return s.device.CopyToDevice(to, &from[0], uint64(len(from))) })
}

// Download copies from the device, once the launches so far are done.
func (s *Session) Download(to []byte, from Pointer) {
	s.call("cuMemcpyDtoH", func() result { return s.device.CopyFromDevice(&to[0], from, uint64(len(to))) })
}

// Launch queues a kernel with some blocks for each trial.
func (s *Session) Launch(kernel Kernel, blocks, trials int, arguments Launch) {
	var pinner runtime.Pinner // the driver follows a pointer to this pointer
	defer pinner.Unpin()
	pinner.Pin(&arguments)
	parameter := unsafe.Pointer(&arguments)
	s.call("cuLaunchKernel", func() result {
		return s.device.Launch(s.device.kernels[kernel], uint32(blocks), uint32(trials), 1, Threads, 1, 1, 0, 0, &parameter, 0)
	})
}

// Wait returns once the launches so far are done, and is where their failures show.
func (s *Session) Wait() { s.call("cuCtxSynchronize", s.device.Synchronize) }

// Bytes views values, which must hold no Go pointers, as memory to copy.
func Bytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(values[0]))
}
