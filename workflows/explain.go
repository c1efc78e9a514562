package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// runExplain takes a finished run through its steps again. Training then only
// replaces what the store has lost since.
func runExplain(ctx workflow.Context, in protocol.SweepInput) (protocol.Outcome, error) {
	in.Explain = true
	return startOverIfReset(ctx, in)
}

// explain runs a child for each data set, and again for one that has lost a pack.
func (s *sweep) explain(ctx workflow.Context, datasets []int) error {
	for round := 1; s.Explain && len(datasets) > 0; round++ {
		if round > mostRounds {
			return errVanishing()
		}
		s.enter(ctx, protocol.Explaining)
		if err := s.runChildren(ctx, slices.Clone(datasets)); err != nil {
			return err
		}
		datasets = slices.DeleteFunc(datasets, func(i int) bool { return s.explained[i].Trials.Finished() == s.explained[i].Trials.Total })
	}
	return nil
}
