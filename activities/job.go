package activities

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
)

const (
	heartbeatInterval = 500 * time.Millisecond
	// This leaves a trial time to finish its epoch and save a checkpoint.
	handBackWithin = 12 * time.Second
)

// job is one attempt at one activity.
type job struct {
	*Activities
	ledger *ledger.Ledger
	run    *ledger.Run
	study  registry.Entry
	runner registry.Runner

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
		if failure, _ := study.Contain(func() error { out, err = work(); return nil }); failure != nil {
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

// open loads the run and makes its runner. It refuses a run that this worker would serve wrongly.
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
	j.runner = j.study.NewRunner(j.ledger, j.run, j.cache)
	return nil
}
