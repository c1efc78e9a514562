// Package executor runs packs of trials on one worker: on a core, together on a GPU, or
// as the user's program. It knows nothing of searches or of Temporal.
//
// A pack fetches its inputs, computes, and waits for its results to be uploaded. Only the
// middle step holds a slot, so that the other two overlap with the work of other packs.
package executor

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/pcsweep/pcsweep/internal/memory"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

// Config is what a worker has to offer.
type Config struct {
	// Name is the worker's.
	Name string
	// Slots is how many packs compute at once.
	Slots int
	// Memory is the budget, in bytes, by which packs are admitted.
	Memory int64
	// CheckpointEvery is the time between a long trial's checkpoints.
	CheckpointEvery time.Duration
	// Programs is what the user's programs get, or nil if they may not run here.
	Programs *study.Host
	// GPUs returns the devices that packs may train on, the same ones each time, or
	// why there are none. Lost is told when one of them fails.
	GPUs func() ([]*gpu.Device, error)
	Lost func(error)
}

// Executor is one process's slots, memory and GPUs.
type Executor struct {
	config Config
	slots  *semaphore.Weighted
	// cores is the number of slots that can really compute at once.
	cores  int
	memory *memory.Pool
	gpus   func() (*gpuPool, error)
	// busy counts the slots that are held, and queued the packs that have yet to get one.
	// Of the latter, waiting counts those that have their inputs.
	busy, queued, waiting atomic.Int64

	mu sync.Mutex
	// busySeconds is the time that slots had been held for, when busy last changed.
	busySeconds float64
	changedAt   time.Time
	writers     map[string]*sharedWriter
}

// New returns an idle executor.
func New(config Config) *Executor {
	return &Executor{
		config:  config,
		slots:   semaphore.NewWeighted(int64(config.Slots)),
		cores:   min(config.Slots, runtime.GOMAXPROCS(0)),
		memory:  memory.NewPool(config.Memory),
		gpus:    lazyGPUs(config.GPUs),
		writers: map[string]*sharedWriter{},
	}
}

// BusySlots is the number of slots that packs hold.
func (e *Executor) BusySlots() int64 { return e.busy.Load() }

// coresFor returns the cores of a pack that holds some slots, with its share of the idle ones. Those
// are not reserved, so a pack that arrives never waits, and has its core back within a fraction of a step.
func (e *Executor) coresFor(slots int) int {
	busy := max(slots, int(e.busy.Load()))
	return max(1, e.cores*slots/busy)
}

// BusySeconds is the time that slots have been held for, summed over them.
func (e *Executor) BusySeconds() float64 { return e.addBusy(0) }

// addBusy changes the number of slots that are held, and returns BusySeconds.
func (e *Executor) addBusy(slots int64) float64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	now := time.Now()
	e.busySeconds += float64(e.busy.Load()) * now.Sub(e.changedAt).Seconds()
	e.changedAt = now
	e.busy.Add(slots)
	return e.busySeconds
}
