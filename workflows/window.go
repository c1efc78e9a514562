package workflows

import (
	"crypto/sha256"
	"encoding/hex"
	"math"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// A data set keeps only a short queue ahead of its pool's slots. So a newcomer never finds a long one,
// and each pack is queued with a weight that knows how long packs take and how many sweeps there are.
const (
	// The queue holds about this many seconds of work for each slot, which lets short packs fill a segment together.
	queuedSeconds = 4
	// Until a pack has been timed, it is taken to need no longer than this. A program's estimate is a mere guess.
	untimedSeconds  = 2
	shortestSeconds = 0.05
)

// window returns the most activities in flight.
func (d *dataset) window() int {
	packs := d.Plan.Share.Packs
	if packs == 0 { // there is no worker yet, or no list of them; a long queue also tells an autoscaler most
		return d.Window
	}
	seconds := float64(d.joined()) * d.packSeconds()
	window := packs*(1+int(math.Ceil(queuedSeconds/seconds))) + 1
	if failures := d.Progress.Failures; d.MaxFailures > 0 && failures.Count > 0 && !failures.Others {
		window = min(window, packs+d.MaxFailures-failures.Count) // more would only overshoot the limit
	}
	return min(window, d.widest())
}

// widest is the most activities in flight, however large the pool.
func (d *dataset) widest() int {
	if d.Elastic {
		return widestWindow
	}
	return d.Window
}

func (d *dataset) packSeconds() float64 {
	if d.Timed > 0 {
		return max(d.TimedSeconds/float64(d.Timed), shortestSeconds)
	}
	estimate := (d.Progress.Work - d.Progress.Done) / float64(max(d.packCount(), 1))
	return min(max(estimate, shortestSeconds), untimedSeconds)
}

// joined returns how many packs the next activity takes. An activity costs some 15 ms, which short programs would feel.
// Towards the end they go singly, so that no slot is left with a long tail, and so they do once failures must be counted.
func (d *dataset) joined() int {
	const wantedSeconds, most, turnsLeft = 2, 8, 4
	if !d.Plan.Joinable || d.Timed == 0 || d.Plan.Share.Packs == 0 || d.Next < d.Plan.Prepare.Count || d.Progress.Failures.Count > 0 {
		return 1
	}
	share := (d.packCount() - d.Next) / (turnsLeft * d.Plan.Share.Packs)
	return max(1, min(int(wantedSeconds/d.packSeconds()), share, most))
}

// priority returns that of an activity with some packs. Temporal takes turns among fairness keys, in proportion to their weights.
// A sweep's weight is the inverse of what a turn costs, so that projects get equal time, and their sweeps equal parts of it.
func (d *dataset) priority(packs int) temporal.Priority {
	share := d.Plan.Share
	slots := float64(max(share.Slots, 1)) / float64(max(share.Packs, 1))
	cost := float64(packs) * d.packSeconds() * slots * float64(max(share.Sweeps, 1))
	// Temporal takes weights from 0.001 to 1000.
	const scale, least, most = 50, 0.001, 1000
	priority := priorityOf(d.Run, d.Priority)
	priority.FairnessWeight = float32(min(max(scale/cost, least), most))
	return priority
}

func priorityOf(run protocol.Run, priority string) temporal.Priority {
	const high, normal, low = 2, 3, 4
	key := normal
	switch priority {
	case protocol.HighPriority:
		key = high
	case protocol.LowPriority:
		key = low
	}
	// A fairness key may have only 64 bytes.
	hash := sha256.Sum256([]byte(run.Project + "/" + run.Name))
	return temporal.Priority{PriorityKey: key, FairnessKey: hex.EncodeToString(hash[:16])}
}

// survey watches for a change of the pool or the project, while packs wait for the window.
func (d *dataset) survey(ctx workflow.Context) {
	if d.surveying || d.Plan.Share.Sweeps == 0 {
		return
	}
	d.surveying = true
	in := protocol.Surveying{Run: d.Run, Pool: d.TrainOn, Known: d.Plan.Share}
	d.selector.AddFuture(control(ctx, protocol.Survey, d.Name, untilDone, in), func(future workflow.Future) {
		var share protocol.Share
		// After a failure, which the next plan would meet too, the share stays as it is.
		if future.Get(ctx, &share) == nil {
			d.Plan.Share = share
			d.surveying = false
			d.stale = true
		}
	})
}
