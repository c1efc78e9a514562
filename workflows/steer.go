package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// An async search is steered: whenever a pack has ended or the pool has changed, and all packs
// are started, one Steer takes in the results and decides on as many trials as there is room for.

const (
	// Continuing as new leaves slots idle until the slowest trial ends, so an async search puts it off.
	// Temporal ends a workflow at 51,200 events.
	asyncHistoryLimit = 30_000
	// Without a list of workers, the pool is taken to have this many slots.
	unknownSlots = 4
)

func (d *dataset) historyLimit() int {
	if d.Plan.Async {
		return asyncHistoryLimit
	}
	return historyLimit
}

// room returns how many more trials an async search may decide on.
func (d *dataset) room() int {
	if d.held() {
		return 0
	}
	slots := d.Plan.Share.Packs
	if slots == 0 && d.Elastic {
		slots = unknownSlots
	} else if slots == 0 {
		slots = d.Window
	}
	seconds := float64(untimedSeconds)
	if d.Timed > 0 {
		seconds = d.packSeconds()
	}
	return max(0, min(protocol.Wanted(slots, d.SteerSeconds, seconds), d.widest())-d.inFlight)
}

func (d *dataset) maySteer() bool {
	return d.Plan.Async && d.Plan.Round > 0 && d.stale && !d.recording && !d.Paused
}

// steer starts the one activity that may write the journal's next chunk.
func (d *dataset) steer(ctx workflow.Context) {
	in := protocol.Steering{DatasetRef: d.DatasetRef, Segments: d.Unrecorded, Room: d.room()}
	in.Rank = d.rankIsDue(ctx, len(in.Segments) > 0)
	in.Seconds = d.tick(ctx)
	d.Unrecorded = nil
	d.stale = false
	d.recording = true
	began := workflow.Now(ctx)
	d.selector.AddFuture(control(ctx, protocol.Steer, d.Name, untilDone, in), func(future workflow.Future) {
		d.recording = false
		var next protocol.Planned
		d.err = future.Get(ctx, &next)
		if d.err != nil {
			return
		}
		d.SteerSeconds = protocol.Smooth(d.SteerSeconds, workflow.Now(ctx).Sub(began).Seconds())
		failed := next.Progress.Failures.Count > d.Progress.Failures.Count
		next.Share = d.Plan.Share
		d.follow(&next)
		d.reportIfDue(ctx, failed)
		d.reportLeader(ctx)
	})
}

// tick returns the seconds that the data set has been at work since the last call, which count against a time limit.
func (d *dataset) tick(ctx workflow.Context) float64 {
	now := workflow.Now(ctx)
	if d.Ticked.IsZero() {
		d.Ticked = now
	}
	seconds := now.Sub(d.Ticked).Seconds() + d.Unticked
	d.Ticked = now
	d.Unticked = 0
	return max(seconds, 0)
}

// stopClock keeps a pause out of the time.
func (d *dataset) stopClock(ctx workflow.Context) {
	d.Unticked = d.tick(ctx)
	d.Ticked = time.Time{}
}
