// Package worker serves pools of a Temporal cluster from one process.
package worker

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/worker"

	"github.com/pcsweep/pcsweep/activities"
	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/memory"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/workflows"
)

const (
	// Activities are told to stop at once, and have this long to hand their work back.
	drainTimeout = 15 * time.Second
	// Cancellation arrives with a heartbeat's answer.
	heartbeatThrottle = time.Second
	controlActivities = 4
	checkpointEvery   = 20 * time.Second
)

// Options describe a worker.
type Options struct {
	Store artifacts.Store
	// Pools defaults to control and cpu.
	Pools []string
	// Slots is how many trials train at once. It defaults to the usable cores, or with
	// GPUs and without the pool cpu, to a pack for each GPU.
	Slots int
	// Memory is the budget for data and trials, in bytes. It defaults to three
	// quarters of the machine's or the cgroup's memory.
	Memory int64
	// CheckpointEvery is the time between a long trial's checkpoints, 20 s by default.
	CheckpointEvery time.Duration
	// DataDir may hold the catalogue's files, and CacheDir takes downloads of them.
	DataDir, CacheDir string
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
}

// Worker is a running worker.
type Worker struct {
	// Options has its defaults filled in.
	Options    Options
	client     client.Client
	store      *countingStore
	activities *activities.Activities
	stopping   atomic.Bool
	stop       sync.Once
	starting   sync.Mutex // a GPU may be lost before every pool has started
	lost       atomic.Pointer[error]
	pools      []sdk.Worker
	cancel     context.CancelFunc
	failed     chan error
}

// Start checks the store and begins to poll. The context covers only the start.
func Start(ctx context.Context, c client.Client, o Options) (*Worker, error) {
	if _, err := (&ledger.Ledger{Store: o.Store}).ID(ctx); err != nil {
		return nil, err
	}
	if o.Pools = slices.Compact(slices.Sorted(slices.Values(o.Pools))); len(o.Pools) == 0 {
		o.Pools = []string{protocol.ControlPool, protocol.CPUPool}
	}
	gpus, slots, err := o.hardware()
	if err != nil {
		return nil, err
	}
	if o.Slots < 1 {
		o.Slots = slots
	}
	if o.Memory < 1 {
		o.Memory = memory.Budget()
	}
	if o.CheckpointEvery <= 0 {
		o.CheckpointEvery = checkpointEvery
	}
	work, cancel := context.WithCancel(context.WithoutCancel(ctx))
	w := &Worker{Options: o, client: c, store: &countingStore{Store: o.Store}, cancel: cancel, failed: make(chan error, len(o.Pools)+1)}
	w.activities = activities.New(activities.Config{
		Store: w.store, DataDir: o.DataDir, CacheDir: o.CacheDir, LocalFiles: o.LocalFiles, AllowCommands: o.AllowCommands, PassEnv: o.PassEnv,
		Slots: o.Slots, Memory: o.Memory, CheckpointEvery: o.CheckpointEvery, GPUs: gpus, Lost: w.lose,
	})
	if err := w.startPools(work); err != nil {
		w.Stop()
		return nil, err
	}
	return w, nil
}

func (w *Worker) startPools(work context.Context) error {
	w.starting.Lock()
	defer w.starting.Unlock()
	for _, name := range w.Options.Pools {
		pool := w.newPool(work, name)
		if err := pool.Start(); err != nil {
			return fmt.Errorf("serving the pool %s: %w", name, err)
		}
		w.pools = append(w.pools, pool)
	}
	return nil
}

func (w *Worker) newPool(work context.Context, name string) sdk.Worker {
	control := name == protocol.ControlPool
	options := sdk.Options{
		BackgroundActivityContext:          work,
		WorkerStopTimeout:                  drainTimeout,
		MaxHeartbeatThrottleInterval:       heartbeatThrottle,
		MaxConcurrentActivityExecutionSize: w.Options.Slots,
		DisableWorkflowWorker:              !control,
		// Trials keep every core busy, which must not pass for a deadlock.
		DeadlockDetectionTimeout: time.Minute,
		OnFatalError:             func(err error) { w.failed <- err },
	}
	if control {
		options.MaxConcurrentActivityExecutionSize = controlActivities
	}
	pool := sdk.New(w.client, protocol.TaskQueue(name), options)
	if control {
		workflows.Register(pool)
		w.activities.RegisterControl(pool)
	} else {
		w.activities.RegisterCompute(pool)
	}
	return pool
}

// Failed delivers an error if the worker can poll no more.
func (w *Worker) Failed() <-chan error { return w.failed }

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
	})
}
