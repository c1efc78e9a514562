package cuda

import (
	_ "embed"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

//go:embed train.ptx
var ptx string

// leastCapability is that for which the PTX is made, times ten.
const leastCapability = 75

// Kernel is an entry of the PTX.
type Kernel int

// The kernels.
const (
	Train Kernel = iota
	Project
)

var kernelNames = [...]string{Train: "train", Project: "project"}

var loadDriver = sync.OnceValues(func() (*driver, error) { return load("libcuda.so.1") })

// Device is one GPU with the kernels loaded.
type Device struct {
	Name            string
	Multiprocessors int
	// Answers counts the calls that have returned, which shows that the driver is alive.
	Answers atomic.Int64

	*driver
	handle  int32
	context uintptr
	kernels [len(kernelNames)]uintptr
}

// Open returns every visible GPU, at least one. The driver reads CUDA_VISIBLE_DEVICES.
func Open() (devices []*Device, err error) {
	d, err := loadDriver()
	if err != nil {
		return nil, err
	}
	var count int32
	if err = d.check("cuInit", d.Init(0)); err == nil {
		err = d.check("cuDeviceGetCount", d.DeviceCount(&count))
	}
	if err == nil && count == 0 {
		err = errors.New("the driver sees no GPU")
	}
	for ordinal := int32(0); ordinal < count && err == nil; ordinal++ {
		devices = append(devices, &Device{driver: d})
		if err = devices[ordinal].open(ordinal); err != nil {
			err = fmt.Errorf("GPU %d: %w", ordinal, err)
		}
	}
	if err != nil {
		for _, device := range devices {
			_ = device.Close() // the first error is the one to tell
		}
		return nil, err
	}
	return devices, nil
}

func (d *Device) open(ordinal int32) error {
	s := &Session{device: d}
	var name [256]byte
	var multiprocessors, major, minor int32
	s.call("cuDeviceGet", func() result { return d.Device(&d.handle, ordinal) })
	s.call("cuDeviceGetName", func() result { return d.DeviceName(&name[0], int32(len(name)-1), d.handle) })
	for attribute, value := range map[int32]*int32{multiprocessorCount: &multiprocessors, capabilityMajor: &major, capabilityMinor: &minor} {
		s.call("cuDeviceGetAttribute", func() result { return d.DeviceAttribute(value, attribute, d.handle) })
	}
	d.Name, d.Multiprocessors = cString(&name[0]), int(multiprocessors)
	if s.err == nil && 10*major+minor < leastCapability {
		return fmt.Errorf("%s has compute capability %d.%d, and 7.5 is needed; hide it with CUDA_VISIBLE_DEVICES", d.Name, major, minor)
	}
	if s.call("cuDevicePrimaryCtxRetain", func() result { return d.RetainContext(&d.context, d.handle) }); s.err != nil {
		return s.err
	}
	return d.Do(func(s *Session) {
		var module uintptr
		s.call("cuModuleLoadData", func() result { return d.LoadModule(&module, ptx) })
		for i, name := range kernelNames {
			s.call("cuModuleGetFunction", func() result { return d.Function(&d.kernels[i], module, name) })
		}
	})
}

// Close gives up the context, and with it all that it holds.
func (d *Device) Close() error {
	if d.context == 0 {
		return nil
	}
	d.context = 0
	return d.check("cuDevicePrimaryCtxRelease", d.ReleaseContext(d.handle))
}

// Do runs work on one thread, since the driver keeps the current context by
// thread. It returns the first error of the work's calls.
func (d *Device) Do(work func(*Session)) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	s := &Session{device: d}
	s.call("cuCtxSetCurrent", func() result { return d.SetContext(d.context) })
	work(s)
	return s.err
}
