// Package gpu trains many of package mlp's networks at once on an NVIDIA GPU. It
// needs only the driver, and follows the processor's vector kernels operation
// for operation, so a trial's bits depend on neither its pack nor its device.
package gpu

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/pcsweep/pcsweep/pcacore/internal/cuda"
)

var (
	// ErrTooLarge means that a trial would not fit even if the device were empty.
	ErrTooLarge = errors.New("the trial does not fit in the GPU's memory")
	// ErrLost means that the driver has failed, and the device is of no more
	// use to this process.
	ErrLost = errors.New("the GPU is lost")
)

// Device is one GPU. It trains one pack at a time.
type Device struct {
	cuda *cuda.Device
	lost atomic.Pointer[error]
	// patience is how long the driver may take over one call. Launches are far shorter.
	patience time.Duration
	// separate gives each buffer an allocation of its own. That is slow, and
	// lets a test's guard pages see an overrun.
	separate bool
}

// Open returns every GPU that CUDA_VISIBLE_DEVICES leaves, or the reason why there is none.
// A device takes none of its GPU's memory until it loads a pack.
func Open() ([]*Device, error) {
	opened, err := cuda.Open()
	if err != nil {
		return nil, fmt.Errorf("no usable GPU: %w", err)
	}
	devices := make([]*Device, len(opened))
	for i, d := range opened {
		devices[i] = &Device{cuda: d, patience: time.Minute}
	}
	return devices, nil
}

// Name is what the driver calls the device.
func (d *Device) Name() string { return d.cuda.Name }

// Err returns an ErrLost with its cause, or nil while the device is sound.
func (d *Device) Err() error {
	if lost := d.lost.Load(); lost != nil {
		return *lost
	}
	return nil
}

// Try opens the context and loads the kernels, as the first pack would.
func (d *Device) Try() error { return d.do(func(*cuda.Session) {}) }

// Close releases the device.
func (d *Device) Close() error { return d.cuda.Close() }

// do takes every failure but a lack of memory for the loss of the context. Most
// are, and the others would come again.
func (d *Device) do(work func(*cuda.Session)) error {
	if err := d.Err(); err != nil {
		return err
	}
	err := d.watch(work)
	if err == nil || isOutOfMemory(err) {
		return err
	}
	d.lost.Store(new(fmt.Errorf("%w (%s): %w", ErrLost, d.Name(), err)))
	return d.Err()
}

// watch gives up on a driver that hangs, since no call to it can be interrupted.
func (d *Device) watch(work func(*cuda.Session)) error {
	done := make(chan error, 1)
	ticker := time.NewTicker(d.patience)
	defer ticker.Stop()
	var abandoned atomic.Bool
	defer abandoned.Store(true)
	go func() { done <- d.cuda.Do(func(s *cuda.Session) { s.Abandoned = &abandoned; work(s) }) }()
	for answers := d.cuda.Answers.Load(); ; {
		select {
		case err := <-done:
			return err
		case <-ticker.C:
			before := answers
			answers = d.cuda.Answers.Load()
			if answers == before {
				return fmt.Errorf("the driver has not answered for %v", d.patience)
			}
		}
	}
}

func isOutOfMemory(err error) bool {
	failure, ok := errors.AsType[*cuda.Error](err)
	return ok && failure.OutOfMemory()
}
