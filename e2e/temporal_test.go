//go:build unix && !noserver

package e2e

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"

	"github.com/pcsweep/pcsweep/internal/protocol"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// temporal connects to the user's server, so that a test can wait for an event and not for the clock.
func (u *user) temporal() client.Client {
	var server struct{ Address string }
	for _, variable := range u.env {
		if address, found := strings.CutPrefix(variable, "TEMPORAL_ADDRESS="); found {
			server.Address = address
		}
	}
	if server.Address == "" {
		Check(u.t, json.Unmarshal([]byte(TextOf(u.t, u.path(".pcsweep/server.json"))), &server))
	}
	quiet := log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	return Must(client.DialContext(u.t.Context(), client.Options{HostPort: server.Address, Logger: quiet}))(u.t)
}

// awaitTraining waits until some packs say in their heartbeats that they are past a trial's first epoch.
func (u *user) awaitTraining(packs int) {
	u.t.Helper()
	c := u.temporal()
	defer c.Close()
	running := &workflowservice.ListWorkflowExecutionsRequest{Query: "ExecutionStatus = 'Running'"}
	u.awaitAtLeast(packs, "packs in training", func() (training int) {
		for _, w := range Must(c.ListWorkflow(u.t.Context(), running))(u.t).GetExecutions() {
			described := Must(c.DescribeWorkflowExecution(u.t.Context(), w.GetExecution().GetWorkflowId(), ""))(u.t)
			for _, activity := range described.GetPendingActivities() {
				var beat protocol.Heartbeat
				Check(u.t, converter.GetDefaultDataConverter().FromPayloads(activity.GetHeartbeatDetails(), &beat))
				if beat.Epoch > 1 {
					training++
				}
			}
		}
		return training
	})
}

// awaitIdleSchedule waits until the schedule "s" has dealt with some ticks, and knows that none is going.
func (u *user) awaitIdleSchedule(ticks int) {
	u.t.Helper()
	c := u.temporal()
	defer c.Close()
	handle := c.ScheduleClient().GetHandle(u.t.Context(), protocol.WorkflowID("default", "s"))
	Eventually(u.t, "the schedule to be idle", func() error {
		info := Must(handle.Describe(u.t.Context()))(u.t).Info
		if info.NumActions+info.NumActionsSkippedOverlap < ticks || len(info.RunningWorkflows) > 0 {
			return fmt.Errorf("%+v", info)
		}
		return nil
	})
}
