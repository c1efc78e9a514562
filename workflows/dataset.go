package workflows

import (
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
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
	Name string `json:"name"`
	Pool string `json:"pool"`
	// Window is the most packs in flight, and Reports the most reports to the parent.
	Window  int `json:"window"`
	Reports int `json:"reports"`
	// Twin is set when an earlier data set has the same content, and so has
	// already counted these trials as computed.
	Twin   bool `json:"twin,omitempty"`
	Paused bool `json:"paused,omitempty"`
	// Explain is set when the packs explain trials that are trained already.
	Explain bool `json:"explain,omitempty"`

	Plan *protocol.Planned `json:"plan,omitempty"`
	// Packs are numbered through those to prepare and then those to train. Next is
	// the first never started, and Recalled lists those that a pause took back.
	Next     int   `json:"next"`
	Recalled []int `json:"recalled,omitempty"`
	Prepared int   `json:"prepared"`
	// Stalled counts the plans in a row that found a search no further on.
	Stalled  int               `json:"stalled,omitempty"`
	Progress protocol.Progress `json:"progress"`
	Reported float64           `json:"reported"` // the Progress.Done last sent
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
	err        error
}

func runDataset(ctx workflow.Context, state datasetState) (protocol.Progress, error) {
	d := &dataset{datasetState: state, selector: workflow.NewSelector(ctx)}
	d.packs, d.recall = workflow.WithCancel(ctx)
	d.selector.AddReceive(ctx.Done(), func(workflow.ReceiveChannel, bool) { d.err = ctx.Err() })
	d.selector.AddReceive(workflow.GetSignalChannel(ctx, pausedSignal), func(signals workflow.ReceiveChannel, _ bool) {
		if signals.Receive(ctx, &d.Paused); d.Paused {
			d.recall()
			d.packs, d.recall = workflow.WithCancel(ctx)
			d.report(ctx)
		}
	})
	if d.Plan == nil {
		d.err = d.plan(ctx)
	}
	for d.err == nil {
		left := len(d.Recalled) > 0 || d.Next < d.Plan.Prepare.Count+d.Plan.Train.Count
		// The window drains first, since continuing as new would orphan its packs.
		full := workflow.GetInfo(ctx).GetCurrentHistoryLength() >= historyLimit
		switch {
		case d.selector.HasPending(): // so that no signal is lost either
			d.selector.Select(ctx)
		case left && !full && d.mayStart():
			d.start(ctx)
		case d.inFlight == 0 && !left && d.Plan.Round == 0:
			return d.Progress, nil
		case d.inFlight == 0 && full:
			return d.Progress, workflow.NewContinueAsNewError(ctx, protocol.DatasetWorkflow, d.datasetState)
		case d.inFlight == 0 && !left && !d.Paused:
			d.err = d.plan(ctx)
		default:
			d.selector.Select(ctx)
		}
	}
	return d.Progress, d.err
}

func (d *dataset) plan(ctx workflow.Context) error {
	name := protocol.Plan
	if d.Explain {
		name = protocol.PlanExplanations
	}
	before, done := d.Plan, d.Progress
	d.Plan = nil
	if err := execute(ctx, protocol.ControlPool, name, d.Name, untilDone, d.DatasetRef).Get(ctx, &d.Plan); err != nil {
		return err
	}
	d.Progress, d.Next, d.Prepared = d.Plan.Progress, 0, 0
	d.Progress.Add(protocol.Progress{Work: done.Done, Done: done.Done, Spent: done.Spent, Notes: done.Notes})
	if before == nil || before.Round != d.Plan.Round {
		d.Stalled = 0
	} else if d.Stalled++; d.Stalled == mostRounds {
		return errVanishing()
	}
	if counts := &d.Progress.Trials; d.Twin {
		counts.Reused, counts.Computed = counts.Reused+counts.Computed, 0
	}
	if before == nil && d.Plan.Train.Count > 0 {
		d.report(ctx)
	}
	return nil
}

// mayStart holds training back until all is prepared.
func (d *dataset) mayStart() bool {
	ready := len(d.Recalled) > 0 || d.Next < d.Plan.Prepare.Count || d.Prepared == d.Plan.Prepare.Count
	return ready && !d.Paused && d.inFlight < d.Window
}

func (d *dataset) start(ctx workflow.Context) {
	pack := d.Next
	if len(d.Recalled) > 0 {
		pack, d.Recalled = d.Recalled[0], d.Recalled[1:]
	} else {
		d.Next++
	}
	name, pool, packs, number := protocol.Prepare, protocol.CPUPool, d.Plan.Prepare, pack
	if number >= packs.Count {
		name, pool, packs, number = protocol.Train, d.Pool, d.Plan.Train, number-packs.Count
	}
	if d.Explain {
		name, pool = protocol.Explain, protocol.CPUPool
	}
	summary := fmt.Sprintf("%.40s, pack %d of %d", d.Name, number+1, packs.Count)
	if number < len(packs.Labels) {
		summary += ": " + packs.Labels[number]
	}
	d.inFlight++
	future := execute(d.packs, pool, name, summary, untilDone, protocol.PackRef{Run: d.Run, List: packs.List, Pack: number})
	d.selector.AddFuture(future, func(future workflow.Future) { d.finish(ctx, pack, future) })
}

func (d *dataset) finish(ctx workflow.Context, pack int, future workflow.Future) {
	var done protocol.Progress
	d.inFlight--
	if err := future.Get(ctx, &done); temporal.IsCanceledError(err) {
		d.Recalled = append(d.Recalled, pack)
		slices.Sort(d.Recalled)
		return
	} else if err != nil {
		d.err = err
		return
	}
	if d.Progress.Add(done); pack < d.Plan.Prepare.Count {
		d.Prepared++
	}
	if d.Progress.Done-d.Reported >= d.Progress.Work/float64(d.Reports) && workflow.Now(ctx).Sub(d.reportedAt) >= reportInterval {
		d.report(ctx)
	}
}

// report does not wait: the result of the workflow is what counts.
func (d *dataset) report(ctx workflow.Context) {
	d.Reported, d.reportedAt = d.Progress.Done, workflow.Now(ctx)
	workflow.SetCurrentDetails(ctx, fmt.Sprintf("%d of %d trials", d.Progress.Trials.Finished(), d.Progress.Trials.Total))
	if parent := workflow.GetInfo(ctx).ParentWorkflowExecution; parent != nil {
		workflow.SignalExternalWorkflow(ctx, parent.ID, parent.RunID, progressSignal, report{d.Dataset, d.Progress})
	}
}
