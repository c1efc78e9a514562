//go:build linux && !noserver

package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	sdkpb "go.temporal.io/api/sdk/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// operator does to the sweep "s" what the buttons of the Temporal UI do.
type operator struct {
	*user
	client client.Client
}

const sweepID = "default/s"

func newOperator(u *user) operator {
	o := operator{u, u.temporal()}
	u.t.Cleanup(o.client.Close)
	return o
}

func (o operator) wantWorkflow(want enumspb.WorkflowExecutionStatus) {
	o.t.Helper()
	described := Must(o.client.DescribeWorkflowExecution(o.t.Context(), sweepID, ""))(o.t)
	if got := described.GetWorkflowExecutionInfo().GetStatus(); got != want {
		o.t.Fatalf("the workflow is %v, want %v", got, want)
	}
}

// metadata returns the texts of the tab User Metadata.
func (o operator) metadata() string {
	var summary, details string
	static := Must(o.client.DescribeWorkflowExecution(o.t.Context(), sweepID, ""))(o.t).GetExecutionConfig().GetUserMetadata()
	Check(o.t, converter.GetDefaultDataConverter().FromPayload(static.GetSummary(), &summary))
	Check(o.t, converter.GetDefaultDataConverter().FromPayload(static.GetDetails(), &details))
	var current sdkpb.WorkflowMetadata
	Check(o.t, Must(o.client.QueryWorkflow(o.t.Context(), sweepID, "", "__temporal_workflow_metadata"))(o.t).Get(&current))
	return strings.Join([]string{summary, details, current.GetCurrentDetails()}, "\n")
}

// reset takes a workflow back to its first or its last task.
func (o operator) reset(workflowID string, toFirst bool) {
	var event int64
	for history := o.client.GetWorkflowHistory(o.t.Context(), workflowID, "", false, 0); history.HasNext(); {
		e := Must(history.Next())(o.t)
		if e.GetEventType() == enumspb.EVENT_TYPE_WORKFLOW_TASK_COMPLETED && (event == 0 || !toFirst) {
			event = e.GetEventId()
		}
	}
	Must(o.client.ResetWorkflowExecution(o.t.Context(), &workflowservice.ResetWorkflowExecutionRequest{
		Namespace: "default", WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: workflowID},
		WorkflowTaskFinishEventId: event, RequestId: rand.Text(),
	}))(o.t)
}

// awaitRestart waits until the sweep trains again, in another execution than the given one. It returns that of now.
func (o operator) awaitRestart(before string) (now string) {
	o.t.Helper()
	Eventually(o.t, "the sweep to train again", func() error {
		described := Must(o.client.DescribeWorkflowExecution(o.t.Context(), sweepID, ""))(o.t)
		now = described.GetWorkflowExecutionInfo().GetExecution().GetRunId()
		// The execution that a reset makes is not the one that goes on.
		if now == before || described.GetWorkflowExtendedInfo().GetLastResetTime() != nil || len(described.GetPendingChildren()) == 0 {
			return fmt.Errorf("%v", described)
		}
		return nil
	})
	o.awaitLeader("n 4 leads")
	o.wantWorkflow(enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING)
	return now
}

func (o operator) awaitLeader(want string) {
	o.t.Helper()
	Eventually(o.t, want, func() error {
		if s := o.ok("status", "s").out.String(); !strings.Contains(s, want) || !strings.Contains(s, "running (training)") {
			return fmt.Errorf("%s", s)
		}
		return nil
	})
}

// wantEnded checks status against the tables, for a sweep whose scores are its values of n.
func (o operator) wantEnded(status string, trials int) {
	o.t.Helper()
	s := decode[struct {
		state
		Leaders []protocol.Leader
	}](o.ok("status", "s", "--json"))
	rows := o.table("s", "trials")
	finished := len(rows) - len(where(rows, "status", "running"))
	if s.Status != status || s.Trials.Finished() != trials || finished != trials || len(s.Leaders) != 1 || s.Leaders[0].Mean != float64(trials) {
		o.t.Fatalf("status gave %+v beside %d results, want %s with %d", s, finished, status, trials)
	}
}

// writeGated writes a sweep of n from 1 to 6, whose trials above 4 wait for the file "gate".
func (u *user) writeGated() string {
	u.write("train.sh", `while [ $1 -gt 4 ] && [ ! -e "$2" ]; do sleep 0.1; done; echo "{\"score\": $1}" >>"$PCSWEEP_METRICS"`)
	return u.write("s.yaml", commandStudy+fmt.Sprintf("seeds: 1\ncommand: [sh, train.sh, '{n}', %q]\nparams: {n: {from: 1, to: 6}}", u.path("gate")))
}

// onEachServer runs a test under up, and on a separate Temporal with a worker.
func onEachServer(t *testing.T, test func(*testing.T, operator)) {
	Program(t, "sh")
	t.Run("embedded", func(t *testing.T) {
		t.Parallel()
		u := newUser(t)
		u.start("up", "--slots", "6").says("Ready")
		test(t, newOperator(u))
	})
	t.Run("separate", func(t *testing.T) {
		t.Parallel()
		Slow(t)
		u := newUser(t, "TEMPORAL_ADDRESS="+Temporal(t).Address, "PCSWEEP_STORE=store", "PCSWEEP_UI_URL=http://dashboard.test")
		u.start("worker", "--slots", "6", "--allow-commands").says("worker ready")
		test(t, newOperator(u))
	})
}

func TestStatusAndTheTemporalUIAgree(t *testing.T) {
	t.Parallel()
	onEachServer(t, func(t *testing.T, o operator) {
		run := o.json("run", o.writeGated(), "--detach").Run
		o.awaitAtLeast(4, "results", func() int { return len(where(o.table("s", "trials"), "status", "ok")) })
		Check(t, o.client.TerminateWorkflow(t.Context(), sweepID, "", ""))
		o.wantEnded("cancelled", 4)

		o.reset(sweepID, false) // to where it waits for a child that has since been terminated
		execution := o.awaitRestart("")
		Check(t, o.client.CancelWorkflow(t.Context(), sweepID, ""))
		_ = o.client.GetWorkflow(t.Context(), sweepID, "").Get(t.Context(), nil)
		o.wantWorkflow(enumspb.WORKFLOW_EXECUTION_STATUS_CANCELED)
		o.wantEnded("cancelled", 4)

		o.reset(sweepID, true)
		execution = o.awaitRestart(execution)
		o.ok("cancel", "s").says("4 of 6 trials stored")
		o.wantEnded("cancelled", 4)

		o.reset(sweepID, true)
		execution = o.awaitRestart(execution)
		attached := o.start("run", "s.yaml", "--json").says("attaching")
		o.reset(sweepID, true) // its child is left running
		execution = o.awaitRestart(execution)
		o.reset(sweepID+"/"+run+"/none", true)
		o.awaitRestart(execution)
		Check(t, os.WriteFile(o.path("gate"), nil, 0o600))
		if s := decode[state](attached.exits(0).says("was reset")); s.Run != run || s.Status != "completed" || s.Trials.Computed != 6 {
			t.Fatalf("the attached run gave %+v", s)
		}
		o.wantEnded("completed", 6)

		o.reset(sweepID, true)
		Check(t, o.client.GetWorkflow(t.Context(), sweepID, "").Get(t.Context(), nil))
		o.wantEnded("completed", 6)
		o.ok("store", "check")
	})
}

func TestFailedTrialsFailTheWorkflow(t *testing.T) {
	t.Parallel()
	onEachServer(t, func(t *testing.T, o operator) {
		o.write("train.sh", `if [ $1 = 2 ]; then echo Traceback; echo "ValueError: seed $2"; exit 1; fi; echo '{"score": 1}' >>"$PCSWEEP_METRICS"`)
		o.write("s.yaml", commandStudy+"seeds: 2\ncommand: [sh, train.sh, '{n}', '{seed}']\nparams: {n: [1, 2]}")
		run := o.start("run", "s.yaml").exits(1).says("2 computed, 0 reused, 0 diverged, 2 failed").says("the next run tries them again")
		o.wantWorkflow(enumspb.WORKFLOW_EXECUTION_STATUS_FAILED)
		s := o.json("status", "s")
		if s.Status != "failed" || s.Error != "" || s.Report == "" {
			t.Errorf("status gave %+v", s)
		}

		failure := fmt.Sprint(o.client.GetWorkflow(t.Context(), sweepID, "").Get(t.Context(), nil))
		metadata := o.metadata()
		failed := where(o.table("s", "trials"), "status", "failed")
		for _, text := range []string{failure, metadata} {
			for _, want := range []string{failed[0]["trial_id"].(string)[:12], failed[1]["trial_id"].(string)[:12], "ValueError"} {
				if strings.Count(text, want) != 1 {
					t.Errorf("want %q once in\n%s", want, text)
				}
			}
		}
		if !strings.Contains(metadata, "\n```\nTraceback\nValueError: seed ") || !strings.Contains(metadata, "n 1 leads") {
			t.Errorf("got\n%s", metadata)
		}
		if len(o.env) > 0 && !strings.Contains(metadata, "(<http://dashboard.test/#/sweeps/default/s/"+s.Run+">)") {
			t.Errorf("there is no link in\n%s", metadata)
		}
		placeholder := regexp.MustCompile(`\bnone\b`)
		for _, text := range []string{metadata, run.out.String(), run.err.String(), o.ok("status", "s").out.String()} {
			if placeholder.MatchString(text) {
				t.Errorf("the placeholder is in\n%s", text)
			}
		}

		o.ok("schedule", "create", "s.yaml", "--cron", "0 0 1 1 *")
		o.ok("schedule", "trigger", "s")
		o.awaitIdleSchedule(1)
		tick := decode[[]schedule](o.ok("schedule", "list", "--json"))[0]
		if tick.State != "active" || len(tick.Last) != 1 || tick.Last[0].Status != "failed" || tick.Last[0].Trials.Failed != 2 {
			t.Fatalf("the schedule is %+v", tick)
		}
		if metadata := o.metadata(); len(o.env) > 0 && !strings.Contains(metadata, "/#/sweeps/default/s/"+tick.Last[0].Run+">)") {
			t.Errorf("the scheduled run has no link in\n%s", metadata)
		}
	})
}

func TestAScheduleOutlastsTheResetOfItsRun(t *testing.T) {
	t.Parallel()
	Program(t, "sh")
	u := newUser(t)
	u.start("up", "--slots", "6").says("Ready")
	o := newOperator(u)
	o.ok("schedule", "create", o.writeGated(), "--cron", "0 0 1 1 *")
	o.ok("schedule", "trigger", "s")
	o.awaitTwo(segment.Result)
	o.reset(sweepID, true)
	o.awaitRestart("")
	Check(t, os.WriteFile(o.path("gate"), nil, 0o600))
	o.awaitIdleSchedule(1)
	o.wantEnded("completed", 6)
}
