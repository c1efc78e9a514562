package activities

import (
	"context"
	"errors"
	"sync"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

// queueOf returns the queue in which GPUs wait for a pack, made on first use.
func queueOf(open func() ([]*gpu.Device, error)) func() (chan *gpu.Device, error) {
	return sync.OnceValues(func() (chan *gpu.Device, error) {
		if open == nil {
			return nil, errors.New("it was not started with --device cuda")
		}
		devices, err := open()
		idle := make(chan *gpu.Device, len(devices))
		for _, device := range devices {
			idle <- device
		}
		return idle, err
	})
}

// withGPU waits for a GPU, which use then has to itself.
func (j *job) withGPU(ctx context.Context, use func(*gpu.Device) (protocol.Progress, error)) (progress protocol.Progress, err error) {
	idle, err := j.idleGPUs()
	if err != nil {
		return progress, unusable("the sweep asks for the device cuda, and the worker that took it has no GPU: %v", err)
	}
	select {
	case <-ctx.Done():
		return progress, ctx.Err()
	case device := <-idle:
		defer func() {
			if lost := device.Err(); lost == nil {
				idle <- device
			} else if j.config.Lost != nil {
				j.config.Lost(lost)
			}
		}()
		return use(device)
	}
}
