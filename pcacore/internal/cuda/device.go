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

// leastDriver is the version of CUDA that made the PTX, as the driver counts it.
const leastDriver = 12000

// Kernel is an entry of the PTX.
type Kernel int

// The kernels.
const (
	Train Kernel = iota
	Project
)

var kernelNames = [...]string{Train: "train", Project: "project"}

var loadDriver = sync.OnceValues(func() (*driver, error) { return load("libcuda.so.1") })

// Device is one GPU. It gets its context, which takes some of its memory, on first use.
type Device struct {
	Name            string
	Multiprocessors int
	// Answers counts the calls that have returned, which shows that the driver is alive.
	Answers atomic.Int64

	*driver
	handle int32

	mu      sync.Mutex
	context uintptr
	loaded  bool
	kernels [len(kernelNames)]uintptr
}

// Open returns every visible GPU, at least one. The driver reads CUDA_VISIBLE_DEVICES.
func Open() (devices []*Device, err error) {
	d, err := loadDriver()
	if err != nil {
		return nil, err
	}
	s := &Session{device: &Device{driver: d}}
	var version, count int32
	s.call("cuInit", func() result { return d.Init(0) })
	s.call("cuDriverGetVersion", func() result { return d.Version(&version) })
	s.call("cuDeviceGetCount", func() result { return d.DeviceCount(&count) })
	switch {
	case s.err != nil:
		return nil, s.err
	case version < leastDriver:
		return nil, fmt.Errorf("the driver is for CUDA %d.%d; install NVIDIA's driver 525 or later", version/1000, version%1000/10)
	case count == 0:
		return nil, errors.New("the driver sees no GPU")
	}
	for ordinal := range count {
		device := &Device{driver: d}
		if err := device.describe(ordinal); err != nil {
			return nil, fmt.Errorf("GPU %d: %w", ordinal, err)
		}
		devices = append(devices, device)
	}
	return devices, nil
}

func (d *Device) describe(ordinal int32) error {
	s := &Session{device: d}
	var name [256]byte
	var multiprocessors, major, minor int32
	s.call("cuDeviceGet", func() result { return d.Device(&d.handle, ordinal) })
	s.call("cuDeviceGetName", func() result { return d.DeviceName(&name[0], int32(len(name)-1), d.handle) })
	for attribute, value := range map[int32]*int32{multiprocessorCount: &multiprocessors, capabilityMajor: &major, capabilityMinor: &minor} {
		s.call("cuDeviceGetAttribute", func() result { return d.DeviceAttribute(value, attribute, d.handle) })
	}
	d.Name = cString(&name[0])
	d.Multiprocessors = int(multiprocessors)
	if s.err == nil && 10*major+minor < leastCapability {
		return fmt.Errorf("%s has compute capability %d.%d, and 7.5 is needed; hide it with CUDA_VISIBLE_DEVICES", d.Name, major, minor)
	}
	return s.err
}

// enter makes the device's context that of this thread. It creates one, and loads the kernels, if need be.
func (d *Device) enter(s *Session) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.context == 0 {
		s.call("cuDevicePrimaryCtxRetain", func() result { return d.RetainContext(&d.context, d.handle) })
	}
	s.call("cuCtxSetCurrent", func() result { return d.SetContext(d.context) })
	if d.loaded {
		return
	}
	var module uintptr
	s.call("cuModuleLoadData", func() result { return d.LoadModule(&module, ptx) })
	for i, name := range kernelNames {
		s.call("cuModuleGetFunction", func() result { return d.Function(&d.kernels[i], module, name) })
	}
	d.loaded = !s.Failed()
}

// Close gives up the context, and with it all that it holds.
func (d *Device) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.context == 0 {
		return nil
	}
	d.context = 0
	d.loaded = false
	return d.check("cuDevicePrimaryCtxRelease", d.ReleaseContext(d.handle))
}

// Do runs work on one thread, since the driver keeps the current context by
// thread. It returns the first error of the work's calls.
func (d *Device) Do(work func(*Session)) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	s := &Session{device: d}
	d.enter(s)
	work(s)
	return s.err
}
