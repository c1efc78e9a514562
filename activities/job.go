package activities

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/executor"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
)

// This leaves a trial time to finish its epoch and save a checkpoint.
const handBackWithin = 12 * time.Second

// job is one attempt at one activity.
type job struct {
	*Activities
	*attempt
	repo  *repo.Repo
	run   *repo.Run
	study registry.Entry

	mu    sync.Mutex
	notes []string
}

func register[In, Out any](a *Activities, r worker.ActivityRegistry, name string, runOf func(In) protocol.Run, do func(*job, context.Context, In) (Out, error)) {
	r.RegisterActivityWithOptions(func(ctx context.Context, in In) (out Out, err error) {
		a.addActive(1)
		defer a.addActive(-1)
		j := a.newJob(ctx, runOf(in))
		if j.runsElsewhere(ctx) {
			return out, activity.ErrResultPending
		}
		work, stop := j.keepAlive(ctx)
		defer stop()
		out, err = abandonable(work, func() (out Out, err error) {
			if err := j.open(work); err != nil {
				return out, err
			}
			if out, err = do(j, work, in); err != nil {
				return out, err
			}
			_, err = json.Marshal(out) // Temporal would retry for ever what it cannot encode
			return out, err
		})
		err = j.judge(work, err)
		stop()
		j.end(ctx, out, err)
		return out, err
	}, activity.RegisterOptions{Name: name})
}

func (a *Activities) newJob(ctx context.Context, run protocol.Run) *job {
	j := &job{Activities: a, attempt: newAttempt(ctx, a, run)}
	j.repo = &repo.Repo{Store: a.config.Store, Cache: a.cache, Disk: a.disk, Note: func(note string) {
		activity.GetLogger(ctx).Warn(note)
		j.note(note + "; it is made again")
	}}
	return j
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
			err = failure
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

func (j *job) allNotes() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.notes)
}

// open loads the run. It refuses one that this worker would serve wrongly.
func (j *job) open(ctx context.Context) (err error) {
	name := j.info.ActivityType.Name
	if name == protocol.Notify { // it must work when the store does not
		return nil
	}
	if host := j.config.Host; host != nil && host.Member().Self().Trouble != "" { // the poll was under way before
		return errAside
	}
	if err := checkFormat(j.ref, name); err != nil {
		return err
	}
	if j.ref.ID == "" { // a schedule, whose tick is yet to become a run
		return nil
	}
	j.run, err = cache.Get(j.cache, fmt.Sprint("run ", j.ref), func() (*repo.Run, int, error) {
		run, err := j.repo.Run(ctx, j.ref.Project, j.ref.Name, j.ref.ID)
		return run, 2*len(run.Source) + 1<<16, err
	})
	if err != nil {
		return j.blameStore(ctx, j.ref, err)
	}
	j.study, err = knownStudy(j.run)
	if err == nil && j.study.Numerics != j.run.Spec.Numerics {
		return executor.Refuse("the sweep was submitted with numerics version %d, and this worker has %d; use one release for both, and run it again",
			j.run.Spec.Numerics, j.study.Numerics)
	}
	return err
}

// knownStudy returns a run's study, unless the run uses anything that this release does not know.
func knownStudy(run *repo.Run) (registry.Entry, error) {
	entry, err := registry.Find(run.Spec.Study)
	if err != nil {
		return entry, executor.Refuse("%w", err)
	}
	if err := run.Spec.CheckKnown(entry.Study.Study); err != nil {
		return entry, executor.Refuse("the sweep was submitted by pcsweep %s, and uses %w, which this worker's %s does not know; upgrade the worker",
			run.Version, err, protocol.Version())
	}
	return entry, nil
}

// checkFormat lets a schedule of an earlier release go on, and a sweep of one record its end.
func checkFormat(ref protocol.Run, activityType string) error {
	switch {
	case ref.Format > artifacts.StoreFormat:
		return executor.Refuse("the sweep was submitted with store format %d, and this worker has %d; upgrade the worker", ref.Format, artifacts.StoreFormat)
	case ref.Format < artifacts.StoreFormat && activityType != protocol.Submit && activityType != protocol.Finish:
		return unusable("the sweep was submitted with store format %d, and the workers have been upgraded to %d; "+
			"its finished trials are kept, so run it again with this release to finish it", ref.Format, artifacts.StoreFormat)
	}
	return nil
}

// blameStore explains a run or a schedule that was not found, if this worker has another store than its submitter.
func (j *job) blameStore(ctx context.Context, ref protocol.Run, cause error) error {
	if !errors.Is(cause, artifacts.ErrNotFound) {
		return cause
	}
	id, err := j.repo.StoredID(ctx)
	if err != nil {
		return err
	}
	if id != ref.Store {
		return executor.Refuse("the sweep was made for another store than this worker's, %s; give both the same --store", j.config.Store)
	}
	return cause
}
