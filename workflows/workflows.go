// Package workflows orchestrates a sweep. It is deterministic, and knows data
// sets and packs only by their numbers: what they hold stays in the store.
package workflows

import (
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// Register adds the workflows to a worker of the control pool, or to a replayer.
func Register(r interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
},
) {
	r.RegisterWorkflowWithOptions(startOverIfReset, workflow.RegisterOptions{Name: protocol.SweepWorkflow})
	r.RegisterWorkflowWithOptions(runExplain, workflow.RegisterOptions{Name: protocol.ExplainWorkflow})
	r.RegisterWorkflowWithOptions(runTick, workflow.RegisterOptions{Name: protocol.TickWorkflow})
	r.RegisterWorkflowWithOptions(failIfReset, workflow.RegisterOptions{Name: protocol.DatasetWorkflow})
}

// untilDone is the retry limit of an activity that outlasts any passing fault.
// What no retry can mend, an activity marks as such.
const untilDone = 0

// control starts an activity of the control pool, on the workflow's own task queue.
func control(ctx workflow.Context, name, summary string, attempts int32, input any) workflow.Future {
	return execute(ctx, workflow.GetInfo(ctx).TaskQueueName, temporal.Priority{}, name, summary, attempts, input)
}

// execute starts an activity. Heartbeats, not its length, tell
// whether it is alive, since a trial may take days.
func execute(ctx workflow.Context, taskQueue string, priority temporal.Priority, name, summary string, attempts int32, input any) workflow.Future {
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:           taskQueue,
		Priority:            priority,
		Summary:             protocol.Markdown(fmt.Sprintf("%.160s", summary)),
		StartToCloseTimeout: 365 * 24 * time.Hour,
		HeartbeatTimeout:    10 * time.Second,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 10 * time.Second, MaximumAttempts: attempts},
	}), name, input)
}

// cause strips an error of the workflows and activities that it came through.
func cause(err error) (message, kind string) {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return failure.Message(), failure.Type()
	}
	return err.Error(), ""
}

// onSignal calls handle for each signal of a name, for as long as the workflow runs.
func onSignal[T any](ctx workflow.Context, name string, handle func(workflow.Context, T)) {
	workflow.Go(ctx, func(ctx workflow.Context) {
		for channel := workflow.GetSignalChannel(ctx, name); ; {
			var value T
			channel.Receive(ctx, &value)
			handle(ctx, value)
		}
	})
}
