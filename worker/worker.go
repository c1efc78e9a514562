// Package worker serves pools of a Temporal cluster from one process.
package worker

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/worker"

	"github.com/pcsweep/pcsweep/activities"
	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/memory"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
	"github.com/pcsweep/pcsweep/workflows"
)

const (
	// Activities are told to stop at once, and have this long to hand their work back.
	drainTimeout      = 15 * time.Second
	controlActivities = 4
	checkpointEvery   = 20 * time.Second
	cacheSize         = 10 << 30
)

// Options describe a worker.
type Options struct {
	Store artifacts.Store
	// Pools defaults to control and cpu.
	Pools []string
	// Slots is how many trials train at once. It defaults to the usable cores, or with
	// GPUs and neither the pool cpu nor commands, to a pack for each GPU.
	Slots int
	// Memory is the budget for data and trials, in bytes. It defaults to three
	// quarters of the machine's or the cgroup's memory.
	Memory int64
	// CheckpointEvery is the time between a long trial's checkpoints, 20 s by default.
	CheckpointEvery time.Duration
	// DataDir may hold the catalogue's files, and CacheDir takes downloads of them.
	DataDir, CacheDir string
	// CacheSize bounds, in bytes, the data and files from a store on S3 that CacheDir keeps. It defaults to 10 GiB.
	CacheSize int64
	// LocalFiles lets schedules read local data afresh, and programs run in the user's
	// environment. It suits only a server that one user owns.
	LocalFiles bool
	// AllowCommands lets any other worker run the program that a sweep names. That gets
	// only harmless environment variables, and those that PassEnv names.
	AllowCommands bool
	PassEnv       []string
	// Device is "cuda" for a worker that must have GPUs, and "cpu" for one that
	// must use none. Left empty, it looks for them when a sweep first asks.
	Device string
	// Namespace is the client's, "default" by default.
	Namespace string
	// Name is what `pcsweep workers` calls it, PID@HOST by default.
	Name string
	// Logger is told when the worker steps aside and comes back.
	Logger *slog.Logger
}

// Worker is a running worker.
type Worker struct {
	// Options has its defaults filled in.
	Options    Options
	client     client.Client
	store      *watchedStore
	activities *activities.Activities
	stopping   atomic.Bool
	stop       sync.Once
	starting   sync.Mutex // a GPU may be lost before every pool has started
	lost       atomic.Pointer[error]
	pools      []sdk.Worker
	host       *host
	watching   sync.WaitGroup
	// reporting ends once the cluster has been told that the worker has stopped.
	reporting     sync.WaitGroup
	stopReporting context.CancelFunc
	cancel        context.CancelFunc
	failed        chan error
}

// Start checks the store and begins to poll. The context covers only the start.
func Start(ctx context.Context, c client.Client, o Options) (*Worker, error) {
	if _, err := (&repo.Repo{Store: o.Store}).StoredID(ctx); err != nil {
		return nil, err
	}
	gpus, err := o.complete()
	if err != nil {
		return nil, err
	}
	work, cancel := context.WithCancel(context.WithoutCancel(ctx))
	w := &Worker{Options: o, client: c, host: newHost(c, o), cancel: cancel, failed: make(chan error, len(o.Pools)+2)}
	w.store = &watchedStore{Store: o.Store, suspect: w.host.suspect}
	w.activities = activities.New(activities.Config{
		Store: w.store, DataDir: o.DataDir, CacheDir: o.CacheDir, CacheSize: o.CacheSize,
		LocalFiles: o.LocalFiles, AllowCommands: o.AllowCommands, PassEnv: o.PassEnv,
		Slots: o.Slots, Memory: o.Memory, CheckpointEvery: o.CheckpointEvery, GPUs: gpus, Lost: w.lose, Host: w.host,
	})
	if !o.LocalFiles {
		_ = w.host.Examine(ctx) // if it is unwell, it starts aside
		w.watching.Go(func() { w.host.watch(work) })
	}
	w.report(ctx)
	if err := w.startPools(work); err != nil {
		w.Stop()
		return nil, err
	}
	return w, nil
}

// complete fills in the defaults, and returns the source of the worker's GPUs.
func (o *Options) complete() (gpus func() ([]*gpu.Device, error), err error) {
	o.Pools = slices.Compact(slices.Sorted(slices.Values(o.Pools)))
	if len(o.Pools) == 0 {
		o.Pools = []string{protocol.ControlPool, protocol.CPUPool}
	}
	gpus, slots, err := o.hardware()
	if o.Slots < 1 {
		o.Slots = slots
	}
	if o.Memory < 1 {
		o.Memory = memory.Budget()
	}
	if o.CheckpointEvery <= 0 {
		o.CheckpointEvery = checkpointEvery
	}
	if o.CacheSize < 1 {
		o.CacheSize = cacheSize
	}
	if o.Logger == nil {
		o.Logger = slog.New(slog.DiscardHandler)
	}
	hostname, _ := os.Hostname()
	o.Name = cmp.Or(o.Name, fmt.Sprintf("%d@%s", os.Getpid(), hostname))
	o.Namespace = cmp.Or(o.Namespace, client.DefaultNamespace)
	return gpus, err
}

// report keeps the cluster informed of the worker until it has stopped.
func (w *Worker) report(ctx context.Context) {
	refresh := func(self *protocol.Worker) {
		self.Total, self.Free = w.activities.Resources(w.Options.Device == sweep.CUDA)
		self.Busy = int(w.activities.BusySlots())
	}
	w.host.member.Update(refresh)
	ctx, w.stopReporting = context.WithCancel(context.WithoutCancel(ctx))
	w.reporting.Go(func() { w.host.member.Report(ctx, refresh) })
}

func (w *Worker) startPools(work context.Context) error {
	w.starting.Lock()
	defer w.starting.Unlock()
	for _, name := range w.Options.Pools {
		for _, taskQueue := range taskQueuesOf(name) {
			pool, err := w.newPool(work, name, taskQueue)
			if err == nil {
				err = pool.Start()
			}
			if err != nil {
				return fmt.Errorf("serving the pool %s: %w", name, err)
			}
			w.pools = append(w.pools, pool)
		}
	}
	return nil
}

// taskQueuesOf also returns the queue that the first release's schedules and sweeps are on.
func taskQueuesOf(pool string) []string {
	if pool == protocol.ControlPool {
		return []string{protocol.ControlQueue(artifacts.StoreFormat), protocol.ControlQueue(1)}
	}
	return []string{protocol.TaskQueue(pool)}
}

func (w *Worker) newPool(work context.Context, name, taskQueue string) (sdk.Worker, error) {
	tuner, err := w.host.permits[taskQueue].tuner()
	if err != nil {
		return nil, err
	}
	pool := sdk.New(w.client, taskQueue, sdk.Options{
		Identity:                  w.Options.Name,
		Tuner:                     tuner,
		DisableWorkflowWorker:     name != protocol.ControlPool,
		BackgroundActivityContext: work,
		WorkerStopTimeout:         drainTimeout,
		// Trials keep every core busy, which must not pass for a deadlock.
		DeadlockDetectionTimeout: time.Minute,
		OnFatalError:             func(err error) { w.failed <- err },
	})
	if name == protocol.ControlPool {
		workflows.Register(pool)
		w.activities.RegisterControl(pool)
	} else {
		w.activities.RegisterCompute(pool)
	}
	return pool, nil
}

// Failed delivers an error if the worker can poll no more.
func (w *Worker) Failed() <-chan error { return w.failed }

// IdleTime is how long the worker has had nothing to do.
func (w *Worker) IdleTime() time.Duration { return w.activities.IdleTime() }

// Stop hands all running work back to Temporal, and returns once that is done.
func (w *Worker) Stop() {
	w.stop.Do(func() {
		w.stopping.Store(true)
		w.starting.Lock()
		defer w.starting.Unlock()
		var stopping sync.WaitGroup
		for _, pool := range w.pools {
			stopping.Go(pool.Stop)
		}
		w.cancel()
		stopping.Wait()
		w.stopReporting()
		w.reporting.Wait()
		w.watching.Wait() // so that no probe writes to the store afterwards
	})
}
