package worker

import (
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

var openGPUs = sync.OnceValues(gpu.Open)

// GPUs returns the devices that this process's workers train on, or why there
// are none. They stay open for as long as it lives.
func GPUs() ([]*gpu.Device, error) { return openGPUs() }

// hardware returns the source of the worker's GPUs, and its default number of slots.
func (o *Options) hardware() (gpus func() ([]*gpu.Device, error), slots int, err error) {
	switch cores := runtime.GOMAXPROCS(0); o.Device {
	case "":
		return GPUs, cores, nil
	case sweep.CPU:
		return nil, cores, nil
	case sweep.CUDA:
		devices, err := GPUs()
		slots = len(devices)
		if o.AllowCommands || slices.Contains(o.Pools, protocol.CPUPool) { // a program may ask for cores, or share a GPU
			slots = max(slots, cores)
		}
		return GPUs, slots, err
	}
	return nil, 0, fmt.Errorf("the device must be cpu or cuda, not %q", o.Device)
}

// lose makes the worker unhealthy and drains it. Only a new process gets a sound context.
func (w *Worker) lose(cause error) {
	if w.lost.CompareAndSwap(nil, &cause) {
		w.host.member.Update(func(self *protocol.Worker) { self.Trouble = cause.Error() + "; it must be restarted" })
		go w.Stop()
		w.failed <- cause
	}
}
