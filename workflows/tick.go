package workflows

import (
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

var scheduledStart = temporal.NewSearchAttributeKeyTime("TemporalScheduledStartTime")

// runTick makes a run of a schedule's sweep and waits for it, so that the
// schedule sees an overlap. The run is a Sweep like any other.
func runTick(ctx workflow.Context, in protocol.TickInput) (outcome protocol.Outcome, err error) {
	id := workflow.GetInfo(ctx).WorkflowExecution.RunID
	submission := protocol.Submission{TickInput: in, Now: workflow.Now(ctx), Token: id[len(id)-4:]}
	submission.Due, _ = workflow.GetTypedSearchAttributes(ctx).GetTime(scheduledStart)
	var input *protocol.SweepInput
	if err := control(ctx, protocol.Submit, in.Schedule.Name, untilDone, submission).Get(ctx, &input); err != nil {
		message, _ := cause(err)
		notify(ctx, protocol.Notification{Run: in.Schedule, Webhook: in.Webhook, Outcome: protocol.Outcome{Status: protocol.Failed, Error: message}})
		return outcome, err
	} else if input == nil {
		return protocol.Outcome{Status: protocol.Skipped, Error: "an earlier run has made up for this tick"}, nil
	}

	err = workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID: protocol.WorkflowID(input.Run.Project, input.Run.Name), Memo: map[string]any{protocol.MemoKey: protocol.Memo{Run: input.Run.ID}},
		TaskQueue:     protocol.ControlQueue(input.Run.Format),
		StaticSummary: input.Summary(), StaticDetails: input.Details(), ParentClosePolicy: enumspb.PARENT_CLOSE_POLICY_REQUEST_CANCEL,
	}), protocol.SweepWorkflow, *input).Get(ctx, &outcome)
	if !temporal.IsWorkflowExecutionAlreadyStartedError(err) {
		return outcome, err
	}
	outcome = protocol.Outcome{Status: protocol.Skipped, Error: "a run of this sweep was still going"}
	return outcome, control(ctx, protocol.Finish, "skipped", untilDone, protocol.Ending{Run: input.Run, Outcome: outcome}).Get(ctx, nil)
}
