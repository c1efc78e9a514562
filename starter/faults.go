package starter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	enumspb "go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// faults says what is holding a running sweep up: pools that nobody serves, and
// activities that are being retried.
func (c *connection) faults(ctx context.Context, workflowID, pool string) (notes []string) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	described, err := c.DescribeWorkflowExecution(ctx, workflowID, "")
	if err != nil {
		if isNotFound(err) || errors.Is(ctx.Err(), context.Canceled) {
			return nil
		}
		return []string{"Temporal does not answer; the sweep goes on when it is back."}
	}
	pending := described.GetPendingActivities()
	for _, child := range described.GetPendingChildren() {
		if described, err := c.DescribeWorkflowExecution(ctx, child.GetWorkflowId(), ""); err == nil {
			pending = append(pending, described.GetPendingActivities()...)
		}
	}
	for _, activity := range pending {
		if cause := retryCause(activity); cause != "" {
			notes = protocol.AddNotes(notes, fmt.Sprintf("Retrying %s: %s", activity.GetActivityType().GetName(), cause))
		}
	}
	const mostCauses = 3
	if notes = notes[:min(len(notes), mostCauses)]; c.local == nil {
		notes = append(notes, c.unserved(ctx, pool)...)
	}
	return notes
}

func retryCause(activity *workflowpb.PendingActivityInfo) string {
	switch failure := activity.GetLastFailure(); {
	case failure.GetApplicationFailureInfo().GetType() == protocol.HandedBack:
		return ""
	case failure.GetTimeoutFailureInfo() != nil:
		return "its worker was lost"
	default:
		return failure.GetMessage()
	}
}

// workers returns who has lately polled each of a sweep's pools.
func (c *connection) workers(ctx context.Context, pool string) map[string][]string {
	pools := map[string][]string{}
	for _, name := range []string{protocol.ControlPool, protocol.CPUPool, pool} {
		if queue, err := c.DescribeTaskQueue(ctx, protocol.TaskQueue(name), enumspb.TASK_QUEUE_TYPE_ACTIVITY); err == nil {
			pools[name] = []string{}
			for _, poller := range queue.GetPollers() {
				pools[name] = append(pools[name], strings.TrimSuffix(poller.GetIdentity(), "@"))
			}
			slices.Sort(pools[name])
		}
	}
	return pools
}

func (c *connection) unserved(ctx context.Context, pool string) (notes []string) {
	for name, workers := range c.workers(ctx, pool) {
		if len(workers) == 0 {
			flags := shellWord(name)
			if name == sweep.GPUPool {
				flags += " --device cuda"
			}
			notes = append(notes, fmt.Sprintf("No worker serves the pool %s; start one with `pcsweep worker --pool %s`.", name, flags))
		}
	}
	slices.Sort(notes)
	return notes
}
