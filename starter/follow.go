package starter

import (
	"context"
	"errors"
	"fmt"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/cluster"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/view"
)

const (
	pollInterval = 500 * time.Millisecond
	// A query needs a worker of the control pool, and there may be none.
	queryTimeout = 3 * time.Second
)

func (c *connection) snapshot(ctx context.Context, e *commonpb.WorkflowExecution) (s protocol.Snapshot, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	answer, err := c.QueryWorkflow(ctx, e.GetWorkflowId(), e.GetRunId(), protocol.ProgressQuery)
	if err == nil {
		err = answer.Get(&s)
	}
	return s, err
}

// ending is what a closed workflow gave.
type ending struct {
	outcome protocol.Outcome
	err     error
	// next is the id of the execution that goes on in its place, if it was reset.
	next string
}

// await waits for the workflow to close, through any outage of Temporal.
func (c *connection) await(ctx context.Context, e *commonpb.WorkflowExecution) (end ending) {
	thisRunOnly := client.WorkflowRunGetOptions{DisableFollowingRuns: true}
	for {
		end.err = c.GetWorkflow(ctx, e.GetWorkflowId(), e.GetRunId()).GetWithOptions(ctx, &end.outcome, thisRunOnly)
		// Failed trials fail the workflow, but the run has come to its end all the same.
		if failure, ok := errors.AsType[*temporal.ApplicationError](end.err); ok && failure.Type() == protocol.TrialsFailed {
			end.err = failure.Details(&end.outcome)
			return end
		}
		_, closed := errors.AsType[*temporal.WorkflowExecutionError](end.err)
		if temporal.IsTerminatedError(end.err) || workflow.IsContinueAsNewError(end.err) {
			var err error
			end.next, err = c.successor(ctx, e)
			closed = err == nil
		}
		if closed || end.err == nil || cluster.IsNotFound(end.err) {
			return end
		}
		select {
		case <-ctx.Done():
			return ending{err: ctx.Err()}
		case <-time.After(pollInterval):
		}
	}
}

// follow shows a sweep's progress until it ends, or the context does. After a reset, it changes e to the new execution.
func (a *app) follow(ctx context.Context, c *connection, e *commonpb.WorkflowExecution, pool string) ending {
	for {
		end := a.followExecution(ctx, c, e, pool)
		if end.next == "" {
			return end
		}
		a.console.Note("The sweep was reset in Temporal, and goes on from its finished trials.")
		e.RunId = end.next
	}
}

func (a *app) followExecution(ctx context.Context, c *connection, e *commonpb.WorkflowExecution, pool string) ending {
	ctx, cancel := context.WithCancelCause(ctx)
	shown := make(chan struct{})
	go func() {
		defer close(shown)
		cancel(a.showProgress(ctx, c, e, pool))
	}()
	end := c.await(ctx, e)
	if ctx.Err() != nil {
		end.err = context.Cause(ctx)
	}
	cancel(nil)
	<-shown
	a.console.Clear()
	return end
}

func (a *app) showProgress(ctx context.Context, c *connection, e *commonpb.WorkflowExecution, pool string) error {
	var failed <-chan error
	if c.worker != nil {
		failed = c.worker.Failed()
	}
	for poll := 0; ; poll++ {
		const pollsPerCheck = 6
		if poll%pollsPerCheck == 0 {
			a.console.Note(c.standing(ctx, e.GetWorkflowId(), pool).notes...)
		}
		if s, err := c.snapshot(ctx, e); err == nil && (s.Status == protocol.Running || s.Status == protocol.Paused) {
			if s.Phase == protocol.Explaining {
				s.Trials = s.Explained
			}
			a.console.Note(s.Notes...)
			if s.Status == protocol.Paused {
				s.Phase = string(s.Status)
			}
			a.console.Progress(s.Phase, float64(s.Trials.Finished())/float64(max(s.Trials.Total, 1)), describeProgress(s.Trials, s.SecondsLeft))
		} else if now := a.home().Running(); c.local != nil && c.worker == nil && (now == nil || now.Address != c.local.Address || now.Boot != c.local.Boot) {
			return errServerGone
		}
		select {
		case <-ctx.Done():
			return nil
		case err := <-failed:
			return err
		case <-time.After(pollInterval):
		}
	}
}

func describeProgress(c protocol.Counts, secondsLeft *float64) string {
	text := fmt.Sprintf("%d/%d trials", c.Finished(), c.Total)
	for _, part := range []struct {
		count int
		what  string
	}{{c.Reused, "reused"}, {c.Diverged, "diverged"}, {c.Failed, "failed"}} {
		if part.count > 0 {
			text += fmt.Sprintf(", %d %s", part.count, part.what)
		}
	}
	if secondsLeft != nil && c.Finished() < c.Total {
		text += ", about " + phrase.Duration(*secondsLeft) + " left"
	}
	return text
}

// recordEnd ends a run whose workflow could not, with the counts and leaders that the store shows.
func recordEnd(ctx context.Context, s stored, status protocol.Status, cause string) (protocol.Outcome, error) {
	outcome := protocol.Outcome{Status: status, Error: cause}
	var leaders view.LeadersSoFar
	counts, err := s.repo.Close(ctx, s.Run, leaders.Add)
	if err != nil {
		return outcome, err
	}
	outcome.Trials = counts
	outcome.Leaders = leaders
	return outcome, s.repo.End(ctx, s.Run, outcome)
}

// explain turns the error of a closed workflow into the run's status and its cause.
func explain(err error) (protocol.Status, error) {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok && failure.Type() == protocol.BadData {
		return protocol.Failed, usagef("%s", failure.Message())
	} else if ok {
		return protocol.Failed, errors.New(failure.Message())
	}
	if temporal.IsCanceledError(err) || temporal.IsTerminatedError(err) {
		return protocol.Cancelled, errors.New("the sweep was cancelled; its finished trials are kept")
	}
	return protocol.Failed, err
}
