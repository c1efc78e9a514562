package starter

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"

	"github.com/pcsweep/pcsweep/internal/cluster"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

func readMemo(fields *commonpb.Memo) (m protocol.Memo) {
	_ = converter.GetDefaultDataConverter().FromPayload(fields.GetFields()[protocol.MemoKey], &m) // another program's workflow has none
	return m
}

// execution is the latest workflow of a sweep's name.
type execution struct {
	*workflowpb.WorkflowExecutionInfo
	memo protocol.Memo
}

func (e *execution) running() bool {
	return e != nil && e.GetStatus() == enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING
}

// latest returns nil if Temporal knows of no such sweep.
func (c *connection) latest(ctx context.Context, project, name string) (*execution, error) {
	return c.latestOf(ctx, protocol.WorkflowID(project, name))
}

func (c *connection) latestOf(ctx context.Context, workflowID string) (*execution, error) {
	described, err := c.DescribeWorkflowExecution(ctx, workflowID, "")
	if cluster.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("asking Temporal about the sweep: %w", err)
	}
	info := described.GetWorkflowExecutionInfo()
	return &execution{info, readMemo(info.GetMemo())}, nil
}

// successor returns the id of the execution that has taken a closed one's place after a reset, or "".
func (c *connection) successor(ctx context.Context, closed *commonpb.WorkflowExecution) (string, error) {
	described, err := c.DescribeWorkflowExecution(ctx, closed.GetWorkflowId(), closed.GetRunId())
	if cluster.IsNotFound(err) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	before := described.GetWorkflowExecutionInfo()
	latest, err := c.latestOf(ctx, closed.GetWorkflowId())
	if latest == nil || latest.GetExecution().GetRunId() == closed.GetRunId() {
		return "", err
	}
	if latest.GetFirstRunId() != before.GetFirstRunId() || latest.memo != readMemo(before.GetMemo()) { // it was submitted anew
		return "", nil
	}
	return latest.GetExecution().GetRunId(), nil
}

func (c *connection) terminate(ctx context.Context, e *commonpb.WorkflowExecution, reason string) error {
	if err := c.TerminateWorkflow(ctx, e.GetWorkflowId(), e.GetRunId(), reason); !cluster.IsNotFound(err) {
		return err
	}
	return nil
}

const orphaned = "the command that ran it was killed"

func (c *connection) isOrphan(m protocol.Memo) bool {
	return m.Boot != "" && c.local != nil && m.Boot != c.local.Boot
}

// stopOrphans ends the sweeps of killed commands, which nobody waits for. Their
// finished trials are in the store.
func (c *connection) stopOrphans(ctx context.Context) error {
	listed, err := c.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{
		Query: fmt.Sprintf("WorkflowType IN (%q, %q) AND ExecutionStatus = 'Running'", protocol.SweepWorkflow, protocol.ExplainWorkflow),
	})
	for _, e := range listed.GetExecutions() {
		if c.isOrphan(readMemo(e.GetMemo())) {
			err = errors.Join(err, c.terminate(ctx, e.GetExecution(), orphaned))
		}
	}
	return err
}

// link returns the address of a sweep in the Temporal UI, or "" on a cluster whose UI is not known.
func (c *connection) link(e *commonpb.WorkflowExecution) string {
	base := strings.TrimRight(os.Getenv("PCSWEEP_TEMPORAL_UI"), "/")
	if c.local != nil {
		base = c.local.UI
	}
	if base == "" {
		return ""
	}
	return fmt.Sprintf("%s/namespaces/%s/workflows/%s/%s", base, url.PathEscape(c.namespace), url.PathEscape(e.GetWorkflowId()), e.GetRunId())
}
