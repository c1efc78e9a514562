package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// pausedSignal tells a Dataset whether its Sweep is paused.
const pausedSignal = "dataset-paused"

// listenForPauses takes pause and resume signals, and passes each change on to the children.
func (s *sweep) listenForPauses(ctx workflow.Context) {
	// Signals of two names that arrive together have no order, so the command line
	// sends the time with each. One from the UI has none, and always counts.
	var latest time.Time
	for _, name := range []string{protocol.PauseSignal, protocol.ResumeSignal} {
		onSignal(ctx, name, func(ctx workflow.Context, sent time.Time) {
			const clockSkew = 10 * time.Second
			if sent.IsZero() || !sent.Before(latest) || workflow.Now(ctx).Sub(s.toggled) > clockSkew {
				latest = sent
				s.setPaused(ctx, name == protocol.PauseSignal)
			}
		})
	}
	workflow.Go(ctx, func(ctx workflow.Context) {
		// Each signal is awaited, or a later one could overtake it.
		for told := 0; workflow.Await(ctx, func() bool { return told != s.toggles }) == nil; {
			told = s.toggles
			for _, child := range s.children {
				if child != nil {
					_ = child.SignalChildWorkflow(ctx, pausedSignal, s.paused).Get(ctx, nil) // it may just have ended
				}
			}
		}
	})
}
