package workflows

import (
	"fmt"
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
	Name string `json:"name"`
	Pool string `json:"pool"`
	// Window is the most packs in flight, and Reports the most reports to the parent.
	Window  int `json:"window"`
	Reports int `json:"reports"`
	// Twin is set when an earlier data set has the same content, and so has
	// already counted these trials as computed.
	Twin bool `json:"twin,omitempty"`

	Plan *protocol.Planned `json:"plan,omitempty"`
	// Next counts the packs started: those to prepare, then those to train.
	Next     int               `json:"next"`
	Progress protocol.Progress `json:"progress"`
	Reported float64           `json:"reported"` // the Progress.Done last sent
}

// dataset is a running Dataset workflow.
type dataset struct {
	datasetState
	selector   workflow.Selector
	inFlight   int
	reportedAt time.Time
	err        error
}

func runDataset(ctx workflow.Context, state datasetState) (protocol.Progress, error) {
	d := &dataset{datasetState: state, selector: workflow.NewSelector(ctx)}
	if d.Plan == nil {
		if err := d.plan(ctx); err != nil {
			return d.Progress, err
		}
	}
	for d.err == nil {
		switch left := d.Next < d.Plan.Prepare.Count+d.Plan.Train.Count; {
		case left && d.mayStart(ctx):
			d.start(ctx)
		case d.inFlight > 0:
			d.selector.Select(ctx)
		case left:
			return d.Progress, workflow.NewContinueAsNewError(ctx, protocol.DatasetWorkflow, d.datasetState)
		default:
			return d.Progress, nil
		}
	}
	return d.Progress, d.err
}

func (d *dataset) plan(ctx workflow.Context) error {
	if err := execute(ctx, protocol.ControlPool, protocol.Plan, d.Name, untilDone, d.DatasetRef).Get(ctx, &d.Plan); err != nil {
		return err
	}
	d.Progress = d.Plan.Progress
	if counts := &d.Progress.Trials; d.Twin {
		counts.Reused, counts.Computed = counts.Reused+counts.Computed, 0
	}
	if d.Plan.Train.Count > 0 {
		d.report(ctx)
	}
	return nil
}

// mayStart holds training back until all is prepared, and lets the window drain
// before the workflow continues as new, which would orphan running activities.
func (d *dataset) mayStart(ctx workflow.Context) bool {
	firstToTrain := d.Next == d.Plan.Prepare.Count
	return d.inFlight < d.Window && (!firstToTrain || d.inFlight == 0) && workflow.GetInfo(ctx).GetCurrentHistoryLength() < historyLimit
}

func (d *dataset) start(ctx workflow.Context) {
	name, pool, packs, number := protocol.Prepare, protocol.CPUPool, d.Plan.Prepare, d.Next
	if number >= packs.Count {
		name, pool, packs, number = protocol.Train, d.Pool, d.Plan.Train, number-packs.Count
	}
	summary := fmt.Sprintf("%s, pack %d of %d", d.Name, number+1, packs.Count)
	future := execute(ctx, pool, name, summary, untilDone, protocol.PackRef{Run: d.Run, List: packs.List, Pack: number})
	d.Next++
	d.inFlight++
	d.selector.AddFuture(future, func(future workflow.Future) {
		var done protocol.Progress
		d.inFlight--
		if d.err = future.Get(ctx, &done); d.err != nil {
			return
		}
		d.Progress.Add(done)
		if d.Progress.Done-d.Reported >= d.Progress.Work/float64(d.Reports) && workflow.Now(ctx).Sub(d.reportedAt) >= reportInterval {
			d.report(ctx)
		}
	})
}

// report does not wait: the result of the workflow is what counts.
func (d *dataset) report(ctx workflow.Context) {
	d.Reported, d.reportedAt = d.Progress.Done, workflow.Now(ctx)
	parent := workflow.GetInfo(ctx).ParentWorkflowExecution
	workflow.SignalExternalWorkflow(ctx, parent.ID, parent.RunID, progressSignal, report{d.Dataset, d.Progress})
}
