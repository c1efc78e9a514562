package workflows

import (
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// A reset in Temporal takes a workflow back to an earlier event, but neither its children nor the store.
// Going on from there would wait for children that are gone, and overwrite chunks of the journal.
// So whatever the event, the Sweep starts over as a new execution, and finds its finished trials stored.

// startOverIfReset runs a Sweep, and continues as new if that or one of its children is reset.
func startOverIfReset(ctx workflow.Context, in protocol.SweepInput) (protocol.Outcome, error) {
	outcome, err := untilReset(ctx, in, runSweep)
	if !isReset(err) {
		return outcome, err
	}
	in.Restarted = true
	return protocol.Outcome{}, workflow.NewContinueAsNewError(ctx, workflow.GetInfo(ctx).WorkflowType.Name, in)
}

// failIfReset runs a Dataset, and leaves a reset to its Sweep.
func failIfReset(ctx workflow.Context, state datasetState) (datasetResult, error) {
	return untilReset(ctx, state, runDataset)
}

// untilReset returns what a workflow's function does, or an error as soon as the workflow has been reset.
// The caller must then end the workflow at once.
func untilReset[In, Out any](ctx workflow.Context, in In, run func(workflow.Context, In) (Out, error)) (Out, error) {
	var out, none Out
	var err error
	ended := false
	workflow.Go(ctx, func(ctx workflow.Context) {
		out, err = run(ctx, in)
		ended = true
	})
	waiting, _ := workflow.NewDisconnectedContext(ctx) // a cancellation is for run to handle
	_ = workflow.Await(waiting, func() bool { return ended || wasReset(ctx) })
	if wasReset(ctx) {
		return none, temporal.NewNonRetryableApplicationError("this was reset; its sweep starts over, if that is running", protocol.WasReset, nil)
	}
	return out, err
}

// wasReset is false while the events from before the reset are replayed, which must go as they did.
// The first task after them ends the workflow, so no later task has to replay that decision.
func wasReset(ctx workflow.Context) bool {
	info := workflow.GetInfo(ctx)
	return info.OriginalRunID != "" && info.OriginalRunID != info.WorkflowExecution.RunID && !workflow.IsReplaying(ctx)
}

func isReset(err error) bool {
	if err == nil {
		return false
	}
	_, kind := cause(err)
	return kind == protocol.WasReset
}

// reopen clears away what is left from before a reset.
func (s *sweep) reopen(ctx workflow.Context) error {
	if !s.Restarted {
		return nil
	}
	in := protocol.Reopening{Run: s.Run, Request: s.Request}
	return control(ctx, protocol.Reopen, "after a reset", untilDone, in).Get(ctx, &s.chunks)
}
