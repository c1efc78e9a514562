// Package activities holds a sweep's side effects: each activity loads its
// inputs from the store, computes, and stores its outputs. All of them may be
// retried, or run twice at once, without harm.
package activities

import (
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/worker"
	"golang.org/x/sync/semaphore"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/memory"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

const idleCacheBytes = 256 << 20

// Config is what one process's activities depend on.
type Config struct {
	Store artifacts.Store
	// DataDir may hold the catalogue's files, and CacheDir takes downloads of them.
	DataDir, CacheDir string
	// LocalFiles lets a schedule read the user's files afresh, and programs run in the
	// user's environment. Only a worker that serves one user's own server may set it.
	LocalFiles bool
	// AllowCommands lets any other worker run a sweep's program, with the variables that PassEnv names.
	AllowCommands bool
	PassEnv       []string
	// Slots is how many packs compute at once, over all pools.
	Slots int
	// Memory is the budget, in bytes, by which packs are admitted.
	Memory int64
	// CheckpointEvery is the time between a long trial's checkpoints.
	CheckpointEvery time.Duration
	// GPUs returns the devices that packs may train on, the same ones each time, or
	// why there are none. Lost is told when one of them fails.
	GPUs func() ([]*gpu.Device, error)
	Lost func(error)
}

// Activities are one process's activities.
type Activities struct {
	config   Config
	slots    *semaphore.Weighted
	memory   *memory.Pool
	cache    *cache.Cache
	busy     atomic.Int64
	idleGPUs func() (chan *gpu.Device, error)
}

// New returns the activities of one process.
func New(config Config) *Activities {
	return &Activities{
		config: config, slots: semaphore.NewWeighted(int64(config.Slots)), memory: memory.NewPool(config.Memory),
		cache: cache.New(int(min(idleCacheBytes, config.Memory/8))), idleGPUs: queueOf(config.GPUs),
	}
}

// BusySlots is the number of slots that packs hold.
func (a *Activities) BusySlots() int64 { return a.busy.Load() }

// RegisterControl adds the activities of the control pool.
func (a *Activities) RegisterControl(r worker.ActivityRegistry) {
	register(a, r, protocol.Submit, func(in protocol.Submission) protocol.Run { return in.Schedule }, (*job).submit)
	register(a, r, protocol.Ingest, ofDataset, (*job).ingest)
	register(a, r, protocol.Plan, ofDataset, (*job).plan)
	register(a, r, protocol.PlanExplanations, ofDataset, (*job).planExplanations)
	register(a, r, protocol.Collect, ofRun, (*job).collect)
	register(a, r, protocol.Report, ofRun, (*job).report)
	register(a, r, protocol.Finish, func(in protocol.Ending) protocol.Run { return in.Run }, (*job).finish)
}

// RegisterCompute adds the activities of every other pool.
func (a *Activities) RegisterCompute(r worker.ActivityRegistry) {
	register(a, r, protocol.Prepare, ofPack, (*job).prepare)
	register(a, r, protocol.Train, ofPack, (*job).train)
	register(a, r, protocol.Explain, ofPack, (*job).explain)
}

// These find the run in an activity's input.
func ofRun(in protocol.Run) protocol.Run            { return in }
func ofDataset(in protocol.DatasetRef) protocol.Run { return in.Run }
func ofPack(in protocol.PackRef) protocol.Run       { return in.Run }
