// Package activities holds a sweep's side effects: each activity loads its
// inputs from the store, computes, and stores its outputs. All of them may be
// retried, or run twice at once, without harm.
package activities

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"golang.org/x/sync/semaphore"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/memory"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

const (
	heartbeatInterval = 500 * time.Millisecond
	// This leaves a trial time to finish its epoch and save a checkpoint.
	handBackWithin = 12 * time.Second
	idleCacheBytes = 256 << 20
)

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
	register(a, r, protocol.Ingest, func(in protocol.DatasetRef) protocol.Run { return in.Run }, (*job).ingest)
	register(a, r, protocol.Plan, func(in protocol.DatasetRef) protocol.Run { return in.Run }, (*job).plan)
	register(a, r, protocol.PlanExplanations, func(in protocol.DatasetRef) protocol.Run { return in.Run }, (*job).planExplanations)
	register(a, r, protocol.Collect, func(in protocol.Run) protocol.Run { return in }, (*job).collect)
	register(a, r, protocol.Report, func(in protocol.Run) protocol.Run { return in }, (*job).report)
	register(a, r, protocol.Finish, func(in protocol.Ending) protocol.Run { return in.Run }, (*job).finish)
}

// RegisterCompute adds the activities of every other pool.
func (a *Activities) RegisterCompute(r worker.ActivityRegistry) {
	register(a, r, protocol.Prepare, func(in protocol.PackRef) protocol.Run { return in.Run }, (*job).prepare)
	register(a, r, protocol.Train, func(in protocol.PackRef) protocol.Run { return in.Run }, (*job).train)
	register(a, r, protocol.Explain, func(in protocol.PackRef) protocol.Run { return in.Run }, (*job).explain)
}

// job is one attempt at one activity.
type job struct {
	*Activities
	ledger *ledger.Ledger
	run    *ledger.Run
	study  registry.Entry

	heartbeat atomic.Pointer[protocol.Heartbeat]
	mu        sync.Mutex
	notes     []string
	progress  protocol.Progress
}

func register[In, Out any](a *Activities, r worker.ActivityRegistry, name string, runOf func(In) protocol.Run, do func(*job, context.Context, In) (Out, error)) {
	r.RegisterActivityWithOptions(func(ctx context.Context, in In) (out Out, err error) {
		j := &job{Activities: a}
		j.ledger = &ledger.Ledger{Store: a.config.Store, Note: func(note string) {
			activity.GetLogger(ctx).Warn(note)
			j.note(note + "; it is made again")
		}}
		defer j.beat(ctx)()
		out, err = abandonable(ctx, func() (out Out, err error) {
			if err = j.open(ctx, runOf(in)); err == nil {
				out, err = do(j, ctx, in)
			}
			return out, err
		})
		return out, classify(ctx, err)
	}, activity.RegisterOptions{Name: name})
}

// abandonable returns soon after the context ends, even if the work is in a step
// that cannot be interrupted, such as an eigenvalue solver.
func abandonable[Out any](ctx context.Context, work func() (Out, error)) (Out, error) {
	var out, none Out
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		if failure, _ := contain(func() error { out, err = work(); return nil }); failure != nil {
			logPanic(ctx, failure)
			err = unusable("%v", failure)
		}
	}()
	select {
	case <-done:
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(handBackWithin):
			return none, ctx.Err()
		}
	}
	return out, err
}

func (j *job) note(note string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.notes = protocol.AddNotes(j.notes, note)
}

// beat sends heartbeats until the returned function is called. They come from
// a goroutine of their own, since one decomposition can outlast the timeout.
func (j *job) beat(ctx context.Context) (stop func()) {
	ticker, done := time.NewTicker(heartbeatInterval), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				activity.RecordHeartbeat(ctx, j.heartbeat.Load())
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}

// open loads the run, and refuses one that this worker would serve wrongly.
func (j *job) open(ctx context.Context, ref protocol.Run) (err error) {
	if ref.Format != artifacts.Format {
		return unusable("the sweep was submitted with store format %d, and this worker has %d; use one release for both", ref.Format, artifacts.Format)
	}
	j.run, err = cache.Get(j.cache, fmt.Sprint("run ", ref), func() (*ledger.Run, int, error) {
		id, err := j.ledger.ID(ctx)
		if err != nil {
			return nil, 0, err
		} else if id != ref.Store {
			return nil, 0, unusable("the sweep was made for another store than this worker's, %s; give both the same --store", j.config.Store)
		}
		if ref.ID == "" { // a schedule, whose tick is yet to become a run
			return &ledger.Run{}, 0, nil
		}
		run, err := j.ledger.Run(ctx, ref.Project, ref.Name, ref.ID)
		return run, 2*len(run.Source) + 1<<16, err
	})
	if err != nil || ref.ID == "" {
		return err
	}
	if j.study, err = registry.Find(j.run.Spec.Study); err != nil {
		return unusable("%v", err)
	}
	if j.study.Numerics != j.run.Spec.Numerics {
		return unusable("the sweep was submitted with numerics version %d, and this worker has %d; use one release for both, and run it again",
			j.run.Spec.Numerics, j.study.Numerics)
	}
	return nil
}

func unusable(format string, args ...any) error {
	return temporal.NewNonRetryableApplicationError(fmt.Sprintf(format, args...), protocol.Unusable, nil)
}

// classify stops the retries where none could help. An object that is missing
// or damaged here is one that nothing in the run can make again.
func classify(ctx context.Context, err error) error {
	if errors.Is(err, gpu.ErrLost) { // another worker takes it, and `status` tells why
		return err
	}
	if err != nil && ctx.Err() != nil && !temporal.IsCanceledError(context.Cause(ctx)) {
		return temporal.NewApplicationErrorWithOptions("the worker handed this back", protocol.HandedBack,
			temporal.ApplicationErrorOptions{NextRetryDelay: heartbeatInterval, Category: temporal.ApplicationErrorCategoryBenign})
	}
	if _, bad := errors.AsType[*dataset.Error](err); bad {
		return temporal.NewNonRetryableApplicationError(err.Error(), protocol.BadData, nil)
	}
	if errors.Is(err, artifacts.ErrUnusable) || errors.Is(err, artifacts.ErrDamaged) || errors.Is(err, artifacts.ErrNotFound) ||
		errors.Is(err, syscall.ENOSPC) {
		return unusable("%v", err)
	}
	return err
}
