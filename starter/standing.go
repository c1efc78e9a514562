package starter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"

	"github.com/pcsweep/pcsweep/internal/cluster"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// standing is how a running sweep is served.
type standing struct {
	// workers names, for each of the sweep's pools, those that are ready.
	workers map[string][]string
	// notes say what the sweep waits for.
	notes   []string
	running []runningTrial
}

// runningTrial is a trial as its worker last told Temporal of it.
type runningTrial struct {
	Trial  string   `json:"trial"`
	Worker string   `json:"worker"`
	Epoch  int      `json:"epoch,omitempty"`
	Score  *float64 `json:"score,omitempty"`
}

func (t runningTrial) describe(metric string) string {
	text := t.Trial + " on " + t.Worker
	if t.Epoch > 0 {
		text += fmt.Sprintf(", epoch %d", t.Epoch)
	}
	if t.Score != nil {
		text += fmt.Sprintf(", %s %#.4g", metric, *t.Score)
	}
	return text
}

func runningTrials(workflows []described) (trials []runningTrial) {
	for _, w := range workflows {
		for _, activity := range w.GetPendingActivities() {
			beat := heartbeatOf(activity)
			trains := strings.HasPrefix(activity.GetActivityType().GetName(), protocol.Train)
			if trains && activity.GetState() == enumspb.PENDING_ACTIVITY_STATE_STARTED && beat.Trial != "" {
				trials = append(trials, runningTrial{beat.Trial, beat.Worker, beat.Epoch, beat.Score})
			}
		}
	}
	slices.SortFunc(trials, func(a, b runningTrial) int { return strings.Compare(a.Trial, b.Trial) })
	return trials
}

func heartbeatOf(activity *workflowpb.PendingActivityInfo) (beat protocol.Heartbeat) {
	_ = converter.GetDefaultDataConverter().FromPayloads(activity.GetHeartbeatDetails(), &beat) // there may be none yet
	return beat
}

// standing asks Temporal about a sweep's activities, and about the workers of its pools.
func (c *connection) standing(ctx context.Context, workflowID, pool string) (s standing) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	pools := slices.Compact([]string{protocol.ControlPool, protocol.CPUPool, pool})
	if c.local != nil { // its one worker stands in for every pool
		pools = pools[:2]
	}
	workflows, err := c.describeWithChildren(ctx, workflowID)
	if cluster.IsNotFound(err) || errors.Is(ctx.Err(), context.Canceled) {
		return s
	} else if err != nil {
		return standing{notes: []string{"Temporal does not answer; the sweep goes on when it is back."}}
	}
	s.notes = activityNotes(workflows)
	s.running = runningTrials(workflows)
	workers, err := c.cluster().Roster(ctx, pools...)
	if err != nil {
		return s
	}
	s.workers = map[string][]string{}
	for _, name := range pools {
		s.workers[name] = namesOf(workers, func(w protocol.Worker) bool { return w.Ready() && slices.Contains(w.Pools, name) })
		if c.local == nil {
			s.notes = protocol.AddNotes(s.notes, poolNotes(workers, name, readMemo(workflows[0].GetWorkflowExecutionInfo().GetMemo()).Run)...)
		}
	}
	if len(s.notes) == 0 && waitsForSlots(workflows) {
		s.notes = append(s.notes, fmt.Sprintf("Waiting for a slot in the pool %s; `pcsweep workers` shows who serves it.", pool))
	}
	return s
}

type described = *workflowservice.DescribeWorkflowExecutionResponse

func (c *connection) describeWithChildren(ctx context.Context, workflowID string) ([]described, error) {
	parent, err := c.DescribeWorkflowExecution(ctx, workflowID, "")
	if err != nil {
		return nil, err
	}
	workflows := []described{parent}
	for _, child := range parent.GetPendingChildren() {
		if child, err := c.DescribeWorkflowExecution(ctx, child.GetWorkflowId(), ""); err == nil {
			workflows = append(workflows, child)
		}
	}
	return workflows, nil
}

// activityNotes names the first few causes for which steps wait or are retried.
func activityNotes(workflows []described) (notes []string) {
	const mostCauses, suspiciousAttempt = 3, 3
	for _, w := range workflows {
		if w.GetPendingWorkflowTask().GetAttempt() >= suspiciousAttempt {
			notes = protocol.AddNotes(notes, "Temporal keeps retrying a step of the workflow; the logs of the control pool's workers say why.")
		}
		for _, activity := range w.GetPendingActivities() {
			if note := activityNote(activity); note != "" {
				notes = protocol.AddNotes(notes, note)
			}
		}
	}
	return notes[:min(len(notes), mostCauses)]
}

func activityNote(activity *workflowpb.PendingActivityInfo) string {
	name := strings.TrimSuffix(activity.GetActivityType().GetName(), protocol.PackSuffix)
	beat := heartbeatOf(activity)
	running := activity.GetState() == enumspb.PENDING_ACTIVITY_STATE_STARTED
	if running && beat.Waiting != "" {
		return fmt.Sprintf("%s on worker %s %s", name, beat.Worker, beat.Waiting)
	}
	failure := activity.GetLastFailure()
	switch kind := failure.GetApplicationFailureInfo().GetType(); {
	case failure == nil || kind == protocol.HandedBack:
		return ""
	case kind == "ActivityNotRegisteredError": // a worker of the first release, which poolNotes names
		return ""
	case failure.GetTimeoutFailureInfo() != nil:
		return fmt.Sprintf("Retrying %s: its worker was lost, or Temporal was away", name)
	}
	return fmt.Sprintf("Retrying %s: %s", name, failure.GetMessage())
}

// poolNotes says which of a pool's workers cannot serve a run, and whether any is left.
func poolNotes(workers []protocol.Worker, pool, run string) (notes []string) {
	alive := 0
	for _, w := range workers {
		if !w.Alive() || !slices.Contains(w.Pools, pool) {
			continue
		}
		alive++
		if w.Trouble != "" {
			notes = append(notes, fmt.Sprintf("Worker %s has stepped aside: %s", w.Name, w.Trouble))
		}
		for _, refusal := range w.Refusals {
			if refusal.Run == run && refusal.Pool == pool {
				notes = append(notes, fmt.Sprintf("Worker %s cannot serve this sweep: %s", w.Name, refusal.Cause))
			}
		}
	}
	if alive == 0 {
		notes = append(notes, fmt.Sprintf("No worker serves the pool %s; start one with `%s`.", pool, workerCommandLine(pool)))
	}
	return notes
}

func workerCommandLine(pool string) string {
	line := "pcsweep worker --pool " + phrase.ShellWord(pool)
	if pool == sweep.GPUPool {
		line += " --device cuda"
	}
	return line
}

// waitsForSlots reports whether a sweep's packs have been in the queue for a while, and none is running.
func waitsForSlots(workflows []described) (waits bool) {
	const patience = 3 * time.Second
	for _, w := range workflows {
		for _, activity := range w.GetPendingActivities() {
			if !strings.HasSuffix(activity.GetActivityType().GetName(), protocol.PackSuffix) {
				continue
			}
			if activity.GetState() != enumspb.PENDING_ACTIVITY_STATE_SCHEDULED {
				return false
			}
			waits = waits || time.Since(activity.GetScheduledTime().AsTime()) > patience
		}
	}
	return waits
}

func namesOf(workers []protocol.Worker, meets func(protocol.Worker) bool) []string {
	names := []string{}
	for _, w := range workers {
		if meets(w) {
			names = append(names, w.Name)
		}
	}
	return names
}
