// Package activities holds a sweep's side effects. It is thin: the activities of the
// control pool carry the scheduler's decisions to the journal, and the others hand packs
// to the executor. All of them may be retried, or run twice at once, without harm.
package activities

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"go.temporal.io/sdk/worker"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/cluster"
	"github.com/pcsweep/pcsweep/internal/executor"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

const idleCacheBytes = 256 << 20

// Config is what one process's activities depend on.
type Config struct {
	Store artifacts.Store
	// DataDir may hold the catalogue's files, and CacheDir takes downloads of them.
	DataDir, CacheDir string
	// CacheSize bounds, in bytes, what CacheDir keeps of a store on S3. With 0 it keeps nothing.
	CacheSize int64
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
	// Host is the worker that the activities are part of. Without one, they know of no other worker.
	Host Host
}

// Host is what activities ask of their worker. Package worker has the one implementation.
type Host interface {
	// Member is the worker's place in its cluster.
	Member() *cluster.Member
	// Examine returns what is wrong with the worker, if anything. It then steps aside until it is well.
	Examine(context.Context) error
	// AddPermits changes how many activities the worker takes from a task queue at once.
	AddPermits(taskQueue string, count int)
	// Rest keeps the worker from a task queue for a moment, which grows until Served is called.
	Rest(taskQueue string)
	Served(taskQueue string)
}

// Activities are one process's activities.
type Activities struct {
	config   Config
	executor *executor.Executor
	cache    *cache.Cache
	disk     *cache.Disk
	tallies  view.Tallies
	// running has the attempt at each activity that is under way here.
	running sync.Map
	// unservedSince has, for a run that this worker refuses, the time since which no other has seemed able to serve it.
	unservedSince sync.Map

	mu sync.Mutex
	// active counts the activities under way, and changedAt is when that last changed.
	active    int
	changedAt time.Time
}

// New returns the activities of one process.
func New(config Config) *Activities {
	capacity := executor.Config{Slots: config.Slots, Memory: config.Memory, CheckpointEvery: config.CheckpointEvery, GPUs: config.GPUs, Lost: config.Lost}
	if config.LocalFiles || config.AllowCommands {
		capacity.Programs = &study.Host{Own: config.LocalFiles, Pass: config.PassEnv}
	}
	if config.Host != nil {
		capacity.Name = config.Host.Member().Name
	}
	a := &Activities{config: config, executor: executor.New(capacity), cache: cache.New(int(min(idleCacheBytes, config.Memory/8)))}
	a.tallies = view.NewTallies()
	a.changedAt = time.Now()
	if repo.IsRemote(config.Store) && config.CacheDir != "" && config.CacheSize > 0 {
		a.disk = cache.NewDisk(filepath.Join(config.CacheDir, "store"), config.CacheSize)
	}
	return a
}

// IdleTime is how long no activity has been under way.
func (a *Activities) IdleTime() time.Duration {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.active > 0 {
		return 0
	}
	return time.Since(a.changedAt)
}

func (a *Activities) addActive(count int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.active += count
	a.changedAt = time.Now()
}

// BusySlots is the number of slots that packs hold.
func (a *Activities) BusySlots() int64 { return a.executor.BusySlots() }

// BusySeconds is the time that slots have been held for, summed over them.
func (a *Activities) BusySeconds() float64 { return a.executor.BusySeconds() }

// Resources returns all that the worker has, and what a pack could have at once. Counting its GPUs opens them.
func (a *Activities) Resources(withGPUs bool) (total, free protocol.Resources) {
	return a.executor.Total(withGPUs), a.executor.Free(withGPUs)
}

// RegisterControl adds the activities of the control pool.
func (a *Activities) RegisterControl(r worker.ActivityRegistry) {
	register(a, r, protocol.Submit, ofSchedule, (*job).submit)
	register(a, r, protocol.Reopen, ofReopening, (*job).reopen)
	register(a, r, protocol.Ingest, ofDataset, (*job).ingest)
	register(a, r, protocol.Plan, ofDataset, (*job).plan)
	register(a, r, protocol.Record, ofRecording, (*job).record)
	register(a, r, protocol.Steer, ofSteering, (*job).steer)
	register(a, r, protocol.PlanExplanations, ofDataset, (*job).planExplanations)
	register(a, r, protocol.Collect, ofRun, (*job).collect)
	register(a, r, protocol.Report, ofRun, (*job).report)
	register(a, r, protocol.Finish, ofEnding, (*job).finish)
	register(a, r, protocol.Survey, ofSurveying, (*job).survey)
	register(a, r, protocol.Notify, ofNotification, (*job).notify)
}

// RegisterCompute adds the activities of every other pool.
func (a *Activities) RegisterCompute(r worker.ActivityRegistry) {
	// A pack of the first release is told that it must be submitted again.
	for _, format := range []int{1, artifacts.StoreFormat} {
		register(a, r, protocol.PackActivity(protocol.Prepare, format), ofPack, withPack(a.executor.Prepare))
		register(a, r, protocol.PackActivity(protocol.Train, format), ofPack, withPack(a.executor.Train))
		register(a, r, protocol.PackActivity(protocol.Explain, format), ofPack, withPack(a.executor.Explain))
	}
}

// These find the run in an activity's input.
func ofRun(in protocol.Run) protocol.Run                   { return in }
func ofReopening(in protocol.Reopening) protocol.Run       { return in.Run }
func ofDataset(in protocol.DatasetRef) protocol.Run        { return in.Run }
func ofRecording(in protocol.Recording) protocol.Run       { return in.Run }
func ofSteering(in protocol.Steering) protocol.Run         { return in.Run }
func ofPack(in protocol.PackRef) protocol.Run              { return in.Run }
func ofEnding(in protocol.Ending) protocol.Run             { return in.Run }
func ofSchedule(in protocol.Submission) protocol.Run       { return in.Schedule }
func ofSurveying(in protocol.Surveying) protocol.Run       { return in.Run }
func ofNotification(in protocol.Notification) protocol.Run { return in.Run }
