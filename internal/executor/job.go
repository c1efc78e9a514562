package executor

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Job is one attempt at one pack.
type Job struct {
	Repo  *repo.Repo
	Run   *repo.Run
	Study registry.Entry
	Pack  *scheduler.Pack
	// List names the plan's packs that this is one of.
	List string
	// Again is set if the pack may have been started before, and Retried if its worker then died.
	Again, Retried bool
	// UsualSeconds is what such packs have taken, or 0 if that is unknown.
	UsualSeconds float64
	Observer     Observer
}

// Observer is told what a job does. Its methods may be called concurrently.
type Observer interface {
	// At says which trial is running, and how far it has come.
	At(protocol.Position)
	// Waiting says what holds the job up, and "" once nothing does.
	Waiting(string)
	// RoomElsewhere reports whether another worker could start a job that waits here.
	RoomElsewhere(protocol.Resources) bool
	// Takes says how many of the worker's slots the job rules out, and Admitted how long it waited for its own.
	Takes(slots int)
	Admitted(waited time.Duration)
	// Computed says how a trial has ended here, and Failed why some work on one has failed.
	Computed(trial.Status)
	Failed(*study.Failure)
	// Note has something for the user to read.
	Note(string)
	// NearlyDone is called once, when the job's slot is about to be free for another.
	NearlyDone()
}

// execution is a job that is under way.
type execution struct {
	*Job
	executor  *Executor
	workspace *repo.Workspace
	runner    registry.Runner
	tasks     []*task
	need      protocol.Resources
	lease     *lease // nil until the pack is admitted

	nearlyDone func()
	// dequeue takes the pack out of the count of those that wait for a slot.
	dequeue func()
	// leave says that the pack will save no more.
	leave func()

	mu       sync.Mutex
	progress protocol.Progress
}

// oneCore is what a pack takes that prepares or explains, on the pool cpu.
var oneCore = protocol.Resources{CPUs: 1}

// step is a part of an execution.
type step func(*execution, context.Context) error

// execute takes a job through its fetch and its computation, and returns once the store
// has all that it gave, even if it was cut short.
func (e *Executor) execute(ctx context.Context, job *Job, need protocol.Resources, fetch, compute step) (protocol.PackDone, error) {
	x := &execution{
		Job:        job,
		executor:   e,
		need:       need,
		nearlyDone: sync.OnceFunc(job.Observer.NearlyDone),
		dequeue:    sync.OnceFunc(func() { e.queued.Add(-1) }),
	}
	if err := x.checkFit(); err != nil {
		return protocol.PackDone{}, err
	}
	job.Observer.Takes(x.weight())
	e.queued.Add(1)
	writer := e.join(job)
	x.leave = sync.OnceFunc(func() {
		x.dequeue()
		e.leave(ctx, writer)
	})
	defer x.leave() // even after a panic

	var err error
	x.workspace, err = job.Repo.Workspace(ctx, job.Run, x.dataHash(), x.listingLabel(), writer.Writer)
	if err != nil {
		return protocol.PackDone{}, err
	}
	x.workspace.Worker = e.config.Name
	x.workspace.Cores = func() int { return e.coresFor(need.CPUs) }
	x.runner = job.Study.NewRunner(x.workspace)
	for i, item := range job.Pack.Items {
		beat := protocol.Position{Trial: item.ID, Number: i + 1, Of: len(job.Pack.Items)}
		x.tasks = append(x.tasks, &task{execution: x, Item: item, beat: beat})
	}
	err = fetch(x, ctx)
	if err == nil {
		err = compute(x, ctx)
	}
	x.nearlyDone()
	x.leave()
	segments, uploadErr := x.workspace.Wait(ctx)
	x.progress.Done = job.Pack.Seconds
	return protocol.PackDone{Progress: x.progress, Segments: segments}, errors.Join(err, uploadErr)
}

func (j *Job) dataHash() string { return j.Pack.Items[0].Data }

// listingLabel lets the short packs of one plan share a listing of the index. A long
// one looks afresh, since another sweep may have computed its trials meanwhile.
func (j *Job) listingLabel() string {
	const longSeconds = 10
	if j.Again || j.Pack.Seconds >= longSeconds {
		return ""
	}
	return j.List
}

// admitted runs compute while the pack holds a slot and its memory.
func (x *execution) admitted(ctx context.Context, compute func() error) error {
	arrived := time.Now()
	err := x.waitFor(ctx, "slots or memory", func(ctx context.Context) (err error) {
		x.lease, err = x.executor.admit(ctx, x.Pack, x.need)
		return err
	})
	if err != nil {
		return err
	}
	x.Observer.Admitted(time.Since(arrived))
	defer x.lease.release()
	x.dequeue()
	began := time.Now()
	err = compute()
	x.progress.Spent = time.Since(began).Seconds()
	x.leave() // while the pack that gets this slot still counts as queued
	return err
}

// lookAhead is the time that the next pack is given to arrive and fetch its inputs.
const lookAhead = 0.5 // seconds

// inTurn calls do for one trial after another, on one slot.
func (x *execution) inTurn(ctx context.Context, do func(*task, context.Context) error) error {
	return x.admitted(ctx, func() error {
		defer x.Observer.At(protocol.Position{})
		began := time.Now()
		secondsLeft := x.Pack.Seconds
		// A program's end cannot be foreseen. Where packs are short, the next one is better early than late.
		const shortSeconds = 10 * lookAhead
		if x.UsualSeconds > 0 && x.UsualSeconds < shortSeconds {
			defer time.AfterFunc(time.Duration((x.UsualSeconds-lookAhead)*float64(time.Second)), x.nearlyDone).Stop()
		}
		for i, t := range x.tasks {
			if i > 0 {
				secondsLeft = time.Since(began).Seconds() / float64(i) * float64(len(x.tasks)-i)
			}
			if secondsLeft < lookAhead {
				x.nearlyDone()
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			x.Observer.At(t.beat)
			if err := do(t, ctx); err != nil {
				return err
			}
		}
		return nil
	})
}
