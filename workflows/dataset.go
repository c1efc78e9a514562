package workflows

import (
	"fmt"
	"math/bits"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

const (
	// A Dataset continues as new once its history has this many events.
	historyLimit   = 3000
	reportInterval = 300 * time.Millisecond
)

// datasetState starts a Dataset workflow, and carries it across continue-as-new.
type datasetState struct {
	protocol.DatasetRef
	// Name is "" in a sweep that has no data.
	Name string `json:"name"`
	Pool string `json:"pool"`
	// Window is the most packs in flight, and Reports the most reports to the parent.
	Window  int `json:"window"`
	Reports int `json:"reports"`
	// Elastic lets the window grow with the pool.
	Elastic  bool   `json:"elastic,omitempty"`
	Priority string `json:"priority,omitempty"`
	// MaxFailures is the sweep's. Without it, Scouting makes the data set give up if its first trials all fail alike.
	MaxFailures int  `json:"max_failures,omitempty"`
	Scouting    bool `json:"scouting,omitempty"`
	// Duplicate is set when an earlier data set has the same content, and so has
	// already counted these trials as computed.
	Duplicate bool `json:"twin,omitempty"`
	Paused    bool `json:"paused,omitempty"`
	// Explain is set when the packs explain trials that are trained already.
	Explain bool `json:"explain,omitempty"`

	Plan *protocol.Planned `json:"plan,omitempty"`
	// Packs are numbered through those to prepare and then those to train. Next is
	// the first never started, and Recalled lists those that a pause took back.
	Next     int   `json:"next"`
	Recalled []int `json:"recalled,omitempty"`
	Prepared int   `json:"prepared"`
	// Returned has the packs of an async search's earlier lists that a pause took back.
	Returned []protocol.PackRef `json:"returned,omitempty"`
	// SteerSeconds is the running mean of what a Steer takes.
	SteerSeconds float64 `json:"steer_seconds,omitempty"`
	// The time up to Ticked, but for Unticked seconds, has been counted against a search's limit.
	Ticked   time.Time `json:"ticked,omitzero"`
	Unticked float64   `json:"unticked,omitempty"`
	// Timed counts the packs that have trained, and TimedSeconds is what they took.
	Timed        int     `json:"timed,omitempty"`
	TimedSeconds float64 `json:"timed_seconds,omitempty"`
	// Unrecorded has the segments whose trials the journal is yet to take in.
	Unrecorded []string `json:"unrecorded,omitempty"`
	// Plans counts all plans, and Stalled those in a row that found the work no further on.
	Plans    int               `json:"plans,omitempty"`
	Stalled  int               `json:"stalled,omitempty"`
	Progress protocol.Progress `json:"progress"`
	Reported float64           `json:"reported"` // the Progress.Done last sent
	// Reporting counts the reports so far.
	Reporting int `json:"reporting,omitempty"`
	// Leader is the latest that an activity has found, and LeaderReports counts the reports that were sent for its sake.
	Leader        *protocol.Leader `json:"leader,omitempty"`
	LeaderReports int              `json:"leader_reports,omitempty"`
}

// dataset is a running Dataset workflow.
type dataset struct {
	datasetState
	selector workflow.Selector
	inFlight int
	// packs is the context of the packs in flight, which recall cancels.
	packs      workflow.Context
	recall     workflow.CancelFunc
	reportedAt time.Time
	// reportedLeader is the one last sent, and rankedAt is when a Plan or Steer was last asked for one.
	reportedLeader *protocol.Leader
	rankedAt       time.Time
	// stale is set once there is news for an async search.
	stale bool
	// recording is set while a Record or a Steer is in flight, and timing while the timer for the next one runs.
	recording, timing bool
	// surveying is set while a Survey is in flight, and holding while the timer of limitHold runs.
	surveying, holding bool
	err                error
}

// datasetResult is the output of a Dataset workflow.
type datasetResult struct {
	protocol.Progress
	// Chunk is the number of the journal's next chunk.
	Chunk int `json:"chunk,omitempty"`
	// GaveUp is set if its first trials all failed alike.
	GaveUp bool             `json:"gave_up,omitempty"`
	Leader *protocol.Leader `json:"leader,omitempty"`
}

func (d *dataset) result() datasetResult {
	return datasetResult{Progress: d.Progress, Chunk: d.Chunk, Leader: d.Leader}
}

func runDataset(ctx workflow.Context, state datasetState) (datasetResult, error) {
	d := &dataset{datasetState: state, selector: workflow.NewSelector(ctx), stale: true}
	d.packs, d.recall = workflow.WithCancel(ctx)
	d.selector.AddReceive(ctx.Done(), func(workflow.ReceiveChannel, bool) { d.err = ctx.Err() })
	d.selector.AddReceive(workflow.GetSignalChannel(ctx, pausedSignal), func(signals workflow.ReceiveChannel, _ bool) {
		signals.Receive(ctx, &d.Paused)
		if d.Paused {
			d.recall()
			d.packs, d.recall = workflow.WithCancel(ctx)
			d.stopClock(ctx)
			d.report(ctx)
		} else {
			d.Ticked = workflow.Now(ctx)
		}
	})
	if d.Plan == nil {
		d.err = d.plan(ctx)
	}
	if d.err == nil {
		d.scheduleRecord(ctx)
	}
	for d.err == nil {
		left := len(d.Recalled)+len(d.Returned) > 0 || d.Next < d.packCount()
		idle := d.inFlight == 0 && !d.recording
		// The window drains first, since continuing as new would orphan its packs.
		full := workflow.GetInfo(ctx).GetCurrentHistoryLength() >= d.historyLimit()
		switch {
		case d.selector.HasPending(): // so that no signal is lost either
			d.selector.Select(ctx)
		case overLimit(d.Progress, d.MaxFailures):
			return d.result(), nil
		case idle && d.hopeless():
			result := d.result()
			result.GaveUp = true
			return result, nil
		case left && !full && d.mayStart():
			d.start(ctx)
		case !left && !full && d.maySteer():
			d.steer(ctx)
		case idle && !left && d.Plan.Round == 0:
			return d.result(), nil
		case idle && full:
			return datasetResult{}, workflow.NewContinueAsNewError(ctx, protocol.DatasetWorkflow, d.datasetState)
		case idle && !left && !d.Paused:
			d.err = d.plan(ctx)
		default:
			if (left || d.Plan.Async) && d.held() {
				d.limitHold(ctx)
			} else if d.Plan.Async || left && d.inFlight >= d.window() {
				d.survey(ctx)
			}
			d.selector.Select(ctx)
		}
	}
	return datasetResult{}, d.err
}

func (d *dataset) packCount() int { return d.Plan.Prepare.Count + d.Plan.Train.Count }

// plan asks what is left to do. That also brings the journal up to date.
func (d *dataset) plan(ctx workflow.Context) error {
	name := protocol.Plan
	if d.Explain {
		name = protocol.PlanExplanations
	}
	before := d.Plan
	in := d.DatasetRef
	in.Verify = before == nil
	in.Rank = before == nil || d.rankIsDue(ctx, true)
	in.Seconds = d.tick(ctx)
	var next protocol.Planned
	if err := control(ctx, name, d.Name, untilDone, in).Get(ctx, &next); err != nil {
		return err
	}
	d.Unrecorded = nil
	d.stale = next.Train.Count > 0
	d.follow(&next)
	d.Stalled++
	if before == nil || before.Round != d.Plan.Round {
		d.Stalled = 0
	}
	if d.Stalled == mostRounds {
		return errVanishing()
	}
	// Only between rounds is it known how busy the slots have been. Ever fewer of those moments are reported.
	d.Plans++
	if before == nil && d.Plan.Train.Count > 0 || d.Plan.InRounds && bits.OnesCount(uint(d.Plans)) == 1 {
		d.report(ctx)
	} else if d.Plan.Round > 0 {
		d.reportLeader(ctx)
	}
	return nil
}

// follow turns to a new plan's packs, and takes its counts.
func (d *dataset) follow(plan *protocol.Planned) {
	d.Plan = plan
	d.Chunk = plan.Chunk
	d.Next = 0
	d.Prepared = 0
	d.takeRanking(plan.Ranking)

	done := d.Progress
	d.Progress = plan.Progress
	d.Progress.Add(protocol.Progress{
		Work: done.Done, Done: done.Done, Spent: done.Spent, SharedEpochs: done.SharedEpochs, Slots: done.Slots, Notes: done.Notes,
	})
	if plan.InRounds && plan.Share.Sweeps == 1 {
		d.Progress.Slots = min(plan.Share.Packs, d.window())
	}
	if d.Duplicate {
		d.Progress.Trials.Reuse()
	}
}

func (d *dataset) reportIfDue(ctx workflow.Context, failed bool) {
	since := workflow.Now(ctx).Sub(d.reportedAt)
	due := d.Progress.Done-d.Reported >= d.Progress.Work/float64(d.Reports) && since >= reportInterval
	// A search that ends by time or target has no use for a share of all its work. Its reports get rarer instead.
	if d.Plan.Async && since >= reportInterval*time.Duration(1+d.Reporting*d.Reporting/d.Reports) {
		due = true
	}
	// The parent adds up the failures of all data sets, and a low limit should not be overshot by much.
	if due || failed && d.MaxFailures > 0 && d.MaxFailures <= progressReports {
		d.report(ctx)
	}
}

// report does not wait: the result of the workflow is what counts.
func (d *dataset) report(ctx workflow.Context) {
	d.Reported = d.Progress.Done
	d.reportedLeader = d.Leader
	d.Reporting++
	d.reportedAt = workflow.Now(ctx)
	workflow.SetCurrentDetails(ctx, fmt.Sprintf("%d of %d trials", d.Progress.Trials.Finished(), d.Progress.Trials.Total))
	progress := d.Progress
	if d.suspect() { // if the run stops for them, its error has their cause
		progress.Notes = slices.DeleteFunc(slices.Clone(progress.Notes), protocol.IsFailureNote)
	}
	if parent := workflow.GetInfo(ctx).ParentWorkflowExecution; parent != nil {
		news := report{Dataset: d.Dataset, Progress: progress, Resting: d.inFlight == 0 && d.Next == 0, Leader: d.Leader}
		workflow.SignalExternalWorkflow(ctx, parent.ID, parent.RunID, progressSignal, news)
	}
}
