package activities

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cluster"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/executor"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

const (
	// An error that nothing explains fails the run once it has come this often, on enough workers.
	mostErrors    = 4
	enoughWorkers = 3
	// A run fails for its refusals only when no worker has seemed able to serve it for this long, since one may be starting.
	refusalGrace = 15 * time.Second
)

var errAside = errors.New("the worker has stepped aside")

func unusable(format string, args ...any) error {
	return temporal.NewNonRetryableApplicationError(fmt.Sprintf(format, args...), protocol.Unusable, nil)
}

// judge decides whose fault an error is, and so what comes of it: another worker, another try, or the end of the run.
func (j *job) judge(ctx context.Context, err error) error {
	_, final := errors.AsType[*temporal.ApplicationError](err)
	_, refused := errors.AsType[*executor.Refusal](err)
	switch {
	case err == nil:
		j.served()
		return nil
	case final || errors.Is(err, gpu.ErrLost): // the worker stops for the latter, and `status` tells why
		return err
	case ctx.Err() != nil:
		return handBack(protocol.HandedBack, "the worker handed this back")
	case errors.Is(err, executor.ErrYielded):
		j.rest()
		return handBack(protocol.HandedBack, err.Error())
	case errors.Is(err, errAside):
		return j.decline(errors.New(j.member.Self().Trouble))
	case refused:
		return j.judgeRefusal(ctx, err)
	case isBadData(err) || errors.Is(err, artifacts.ErrDamaged) || errors.Is(err, artifacts.ErrNotFound):
		return j.failRun(err) // an object that is missing or damaged here is one that nothing in the run can make again
	}
	return j.judgeFault(ctx, err)
}

// judgeRefusal leaves the run to the others for as long as any of them may be able to serve it.
func (j *job) judgeRefusal(ctx context.Context, cause error) error {
	if j.member == nil {
		return j.failRun(cause)
	}
	j.member.Refuse(j.ref, j.pool, cause.Error())
	key := fmt.Sprint(j.ref, j.pool)
	if j.anyOther(ctx, protocol.Worker.Expected) {
		j.unservedSince.Delete(key)
		return j.decline(cause)
	}
	since, _ := j.unservedSince.LoadOrStore(key, time.Now())
	if !j.config.LocalFiles && time.Since(since.(time.Time)) < refusalGrace {
		return j.decline(cause)
	}
	return j.failRun(cause)
}

// judgeFault asks the worker to examine itself. If it is unwell, or the store is away, the error is no fault of the activity's.
func (j *job) judgeFault(ctx context.Context, err error) error {
	if errors.Is(err, artifacts.ErrUnavailable) {
		return err
	}
	permanent := errors.Is(err, artifacts.ErrUnusable) || errors.Is(err, syscall.ENOSPC)
	if j.member == nil {
		if permanent {
			return j.failRun(err)
		}
		return err
	}
	trouble := j.config.Host.Examine(ctx)
	switch {
	case errors.Is(trouble, artifacts.ErrUnavailable):
		return err
	case j.config.LocalFiles && trouble != nil && !permanent: // it never steps aside, since it is its owner's only worker
		return j.failRun(trouble)
	case j.config.LocalFiles && permanent:
		return j.failRun(err)
	case trouble != nil:
		return j.decline(trouble)
	}

	j.update(func(beat *protocol.Heartbeat) { beat.FailedOn = append(beat.FailedOn, j.member.Name) })
	failedOn := j.details().FailedOn
	workers := slices.Compact(slices.Sorted(slices.Values(failedOn)))
	untried := func(w protocol.Worker) bool { return w.Alive() && !slices.Contains(workers, w.Name) }
	if len(failedOn) >= mostErrors && (len(workers) >= enoughWorkers || !j.anyOther(ctx, untried)) {
		return j.failRun(fmt.Errorf("%w (after %d attempts)", err, len(failedOn)))
	}
	// One entry for each worker is enough from here on, and keeps the heartbeat small.
	if len(failedOn) > mostErrors {
		j.update(func(beat *protocol.Heartbeat) { beat.FailedOn = slices.Concat(workers, failedOn[:mostErrors]) })
	}
	j.rest()
	return j.named(err)
}

// anyOther reports whether another worker that meets a condition serves the run. While Temporal is away, one may.
func (j *job) anyOther(ctx context.Context, meets func(protocol.Worker) bool) bool {
	if j.member == nil {
		return false
	}
	others, err := j.member.Others(ctx)
	if err != nil {
		return !errors.Is(err, cluster.ErrNoList)
	}
	return slices.ContainsFunc(others, func(w protocol.Worker) bool { return w.Serves(j.ref, j.pool) && meets(w) })
}

// decline hands the activity back for another worker, and slows this one, which would otherwise take it again.
func (j *job) decline(cause error) error {
	j.rest()
	return handBack(protocol.Declined, j.named(cause).Error())
}

func handBack(kind, message string) error {
	const soon = 100 * time.Millisecond
	return temporal.NewApplicationErrorWithOptions(message, kind, temporal.ApplicationErrorOptions{NextRetryDelay: soon, Category: temporal.ApplicationErrorCategoryBenign})
}

func (j *job) failRun(cause error) error {
	kind := protocol.Unusable
	if isBadData(cause) {
		kind = protocol.BadData
	}
	return temporal.NewNonRetryableApplicationError(j.named(cause).Error(), kind, nil)
}

// named says which worker an error comes from, where there can be several.
func (j *job) named(err error) error {
	if j.member == nil || j.config.LocalFiles {
		return err
	}
	return fmt.Errorf("worker %s: %w", j.member.Name, err)
}

func (j *job) rest() {
	if j.member != nil {
		j.config.Host.Rest(j.info.TaskQueue)
	}
}

func (j *job) served() {
	if j.member != nil {
		j.config.Host.Served(j.info.TaskQueue)
	}
}

func isBadData(err error) bool {
	_, bad := errors.AsType[*dataset.Error](err)
	return bad
}

func logPanic(ctx context.Context, failure *study.Failure) {
	if failure.Stack != nil {
		activity.GetLogger(ctx).Error("panic", "cause", failure.Cause, "stack", string(failure.Stack))
	}
}
