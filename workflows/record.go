package workflows

import (
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// The journal takes in finished trials in batches. A trial is safe before that, since it is
// in a segment, and each plan looks up whatever the journal lacks.
const (
	mostUnrecorded     = 256 // segments
	mostRecordInterval = time.Minute
	// Ranking this many takes about a twentieth of a second.
	trialsPerSecondOfInterval = 25_000
)

// addSegments notes the segments that a pack has written, and sees to it that they are recorded.
func (d *dataset) addSegments(ctx workflow.Context, segments []string) {
	for _, name := range segments {
		if !slices.Contains(d.Unrecorded, name) {
			d.Unrecorded = append(d.Unrecorded, name)
		}
	}
	d.scheduleRecord(ctx)
}

func (d *dataset) scheduleRecord(ctx workflow.Context) {
	switch {
	case len(d.Unrecorded) == 0 || d.recording || d.Plan.Async:
	case len(d.Unrecorded) >= mostUnrecorded:
		d.record(ctx)
	case !d.timing:
		// Batches grow with the journal, so that a long run has few chunks, and with the grid, all of which a Record ranks.
		seconds := max(1+d.Chunk, d.Progress.Trials.Total/trialsPerSecondOfInterval)
		interval := min(time.Duration(seconds)*time.Second, mostRecordInterval)
		d.timing = true
		d.selector.AddFuture(workflow.NewTimer(ctx, interval), func(workflow.Future) {
			d.timing = false
			d.record(ctx)
		})
	}
}

// record starts the one activity that may write the journal's next chunk.
func (d *dataset) record(ctx workflow.Context) {
	if len(d.Unrecorded) == 0 || d.recording {
		return
	}
	in := protocol.Recording{DatasetRef: d.DatasetRef, Segments: d.Unrecorded}
	d.Unrecorded = nil
	d.recording = true
	future := control(ctx, protocol.Record, d.Name, untilDone, in)
	d.selector.AddFuture(future, func(future workflow.Future) {
		d.recording = false
		var recorded protocol.Recorded
		d.err = future.Get(ctx, &recorded)
		if d.err != nil {
			return
		}
		d.Chunk = recorded.Chunk
		d.takeRanking(recorded.Ranking)
		d.reportLeader(ctx)
		d.scheduleRecord(ctx)
	})
}
