package activities

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/pcsweep/pcsweep/internal/executor"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// withPack makes an activity of one of the executor's methods. A lost pack is done
// at once: the next plan finds its trials missing.
func withPack(execute func(context.Context, *executor.Job) (protocol.PackDone, error)) func(*job, context.Context, protocol.PackRef) (protocol.PackDone, error) {
	return func(j *job, ctx context.Context, in protocol.PackRef) (done protocol.PackDone, err error) {
		pack, err := j.readPack(ctx, in)
		if pack == nil {
			done.Notes = j.allNotes()
			return done, err
		}
		o := &observer{job: j, ctx: ctx}
		defer o.adjust(0)
		work := &executor.Job{
			Repo: j.repo, Run: j.run, Study: j.study, Pack: pack, List: in.List,
			Again: in.Again || j.info.Attempt > 1, Retried: j.afterDeath(), UsualSeconds: in.Seconds, Observer: o,
		}
		if err := j.leaveToBetter(ctx, work); err != nil {
			return done, err
		}
		done, err = execute(ctx, work)
		done.Notes = j.run.Spec.ShownNotes(j.allNotes())
		return done, err
	}
}

// readPack returns a pack with those that are joined to it, or nil if any is lost.
func (j *job) readPack(ctx context.Context, in protocol.PackRef) (*scheduler.Pack, error) {
	packs := make([]*scheduler.Pack, 1+in.More)
	err := parallel.Each(len(packs), func(i int) (err error) {
		packs[i], err = j.repo.Pack(ctx, j.run, in.List, in.Pack+i)
		return err
	})
	if err != nil || slices.Contains(packs, nil) {
		return nil, err
	}
	for _, other := range packs[1:] {
		packs[0].Items = append(packs[0].Items, other.Items...)
		packs[0].Seconds += other.Seconds
	}
	return packs[0], nil
}

// leaveToBetter declines a pack whose trials would fail here for want of memory or of their
// program, while another worker may have that. The last one to be asked records the failures.
func (j *job) leaveToBetter(ctx context.Context, work *executor.Job) error {
	if memory, cause := j.executor.Unfit(work); cause != nil {
		if j.anyOther(ctx, func(w protocol.Worker) bool { return w.Expected() && w.Total.Memory >= memory }) {
			return j.decline(cause)
		}
	}
	if cause := missingProgram(j.run.Spec.Command); cause != nil && j.anyOther(ctx, protocol.Worker.Expected) {
		j.member.Refuse(j.ref, j.pool, cause.Error())
		return j.decline(cause)
	}
	return nil
}

// missingProgram returns an error if a command's program should be on this machine, and is not.
func missingProgram(command *sweep.Command) error {
	if command == nil {
		return nil
	}
	program := command.Args[0]
	_, shipped := command.Named[program]
	if shipped || strings.Contains(program, "{") || !filepath.IsAbs(program) && filepath.Base(program) != program {
		return nil
	}
	_, err := exec.LookPath(program)
	return err
}

// observer passes on to Temporal what the executor says of a pack.
type observer struct {
	job *job
	ctx context.Context //nolint:containedctx // it carries the activity's logger and metrics
	// permits is what has been added to the worker's permits for this pack.
	permits int
}

func (o *observer) At(position protocol.Position) {
	o.job.update(func(beat *protocol.Heartbeat) { beat.Position = position })
}

func (o *observer) Waiting(what string) {
	o.job.update(func(beat *protocol.Heartbeat) { beat.Waiting = what })
}

func (o *observer) RoomElsewhere(need protocol.Resources) bool {
	return o.job.anyOther(o.ctx, func(w protocol.Worker) bool { return w.Ready() && w.Free.Holds(need) > 0 })
}

func (o *observer) Note(note string) { o.job.note(note) }

func (o *observer) Failed(failure *study.Failure) { logPanic(o.ctx, failure) }

func (o *observer) Computed(status trial.Status) {
	activity.GetMetricsHandler(o.ctx).WithTags(map[string]string{"status": string(status)}).Counter("pcsweep_trials").Inc(1)
}

func (o *observer) Admitted(waited time.Duration) {
	activity.GetMetricsHandler(o.ctx).Timer("pcsweep_slot_wait").Record(waited)
}

// The pack holds one permit already.
func (o *observer) Takes(slots int) { o.adjust(1 - slots) }

func (o *observer) NearlyDone() { o.adjust(1) }

func (o *observer) adjust(permits int) {
	if host := o.job.config.Host; host != nil {
		host.AddPermits(o.job.info.TaskQueue, permits-o.permits)
		o.permits = permits
	}
}
