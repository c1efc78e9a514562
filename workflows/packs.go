package workflows

import (
	"fmt"
	"slices"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// flight is an activity with one or more packs.
type flight struct {
	protocol.PackRef
	// first is the number of its first pack through both of the plan's lists.
	first   int
	prepare bool
	summary string
}

// mayStart holds training back until all is prepared.
func (d *dataset) mayStart() bool {
	if d.Plan.Async { // it has decided on no more than there is room for
		return d.ready() && !d.Paused && d.inFlight < d.widest()
	}
	return d.ready() && !d.Paused && !d.held() && d.inFlight < d.window()
}

func (d *dataset) ready() bool {
	return len(d.Recalled) > 0 || d.Next < d.Plan.Prepare.Count || d.Prepared == d.Plan.Prepare.Count
}

// take returns the packs that start next: those that a pause took back, and then new ones.
func (d *dataset) take() flight {
	if len(d.Returned) > 0 {
		f := flight{PackRef: d.Returned[0], summary: d.Name}
		d.Returned = d.Returned[1:]
		return f
	}
	f := flight{PackRef: protocol.PackRef{Run: d.Run, Again: len(d.Recalled) > 0}, first: d.Next}
	if f.Again {
		f.first = d.Recalled[0]
		d.Recalled = d.Recalled[1:]
	} else {
		f.More = d.joined() - 1
		d.Next += 1 + f.More
	}
	packs := d.Plan.Prepare
	f.Pack = f.first
	f.prepare = f.first < packs.Count
	if !f.prepare {
		packs = d.Plan.Train
		f.Pack -= d.Plan.Prepare.Count
	}
	f.List = packs.List
	f.summary = fmt.Sprintf("pack %d of %d", f.Pack+1, packs.Count)
	if f.More > 0 {
		f.summary = fmt.Sprintf("packs %d to %d of %d", f.Pack+1, f.Pack+1+f.More, packs.Count)
	} else if f.Pack < len(packs.Labels) {
		f.summary += ": " + packs.Labels[f.Pack]
	}
	f.summary = labelled(fmt.Sprintf("%.40s", d.Name), ", ", f.summary)
	return f
}

func (d *dataset) start(ctx workflow.Context) {
	f := d.take()
	name := protocol.Train
	pool := d.Pool
	switch {
	case d.Explain:
		name = protocol.Explain
		pool = protocol.CPUPool
	case f.prepare:
		name = protocol.Prepare
		pool = protocol.CPUPool
	}
	if d.Timed > 0 && d.Plan.Async {
		f.Seconds = d.packSeconds()
	}
	d.inFlight++
	future := execute(d.packs, protocol.TaskQueue(pool), d.priority(1+f.More), protocol.PackActivity(name, d.Run.Format), f.summary, untilDone, f.PackRef)
	d.selector.AddFuture(future, func(future workflow.Future) { d.finish(ctx, f, future) })
}

func (d *dataset) finish(ctx workflow.Context, f flight, future workflow.Future) {
	var done protocol.PackDone
	d.inFlight--
	if err := future.Get(ctx, &done); temporal.IsCanceledError(err) {
		d.takeBack(f)
		return
	} else if err != nil {
		d.err = err
		return
	}
	if d.Plan.Async { // its trials are counted by the next Steer
		done.Progress = protocol.Progress{Done: done.Done, Spent: done.Spent, Notes: done.Notes}
		d.stale = true
	}
	d.Progress.Add(done.Progress)
	if f.prepare {
		d.Prepared++
	} else if done.Spent > 0 {
		d.Timed += 1 + f.More
		d.TimedSeconds += done.Spent
	}
	d.addSegments(ctx, done.Segments)
	d.reportIfDue(ctx, done.Failures.Count > 0)
}

func (d *dataset) takeBack(f flight) {
	if d.Plan.Async && !f.prepare {
		f.Again = true
		d.Returned = append(d.Returned, f.PackRef)
		return
	}
	for i := range 1 + f.More {
		d.Recalled = append(d.Recalled, f.first+i)
	}
	slices.Sort(d.Recalled)
}
