package scheduler

import (
	"iter"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// batchSize is the most trials of a plain grid that are packed together. Packing takes about a kilobyte for each.
const batchSize = 1 << 16

// Batches yields the plan itself, and for a large grid then the plans of its other trials. Those are made one
// at a time, so that they need not all be in memory, and have no counts. The state must not change meanwhile.
func (p *Plan) Batches() iter.Seq[*Plan] {
	return func(yield func(*Plan) bool) {
		if yield(p) && p.rest != nil {
			p.rest(yield)
		}
	}
}

// waitingInBatches yields a search's waiting trials at once. A grid's come in batches of whole
// seeds where that is possible, since the trials of one seed share their inputs and their first epochs.
func (s *State) waitingInBatches(size int) iter.Seq[[]pending] {
	return func(yield func([]pending) bool) {
		if s.Spec.Search != nil {
			yield(s.waiting())
			return
		}
		if s.gridIsOver() {
			return
		}
		var batch []pending
		flush := func() bool {
			full := batch
			batch = nil
			return full == nil || yield(full)
		}
		seedsPerBatch := max(1, size/s.budget())
		for seeds := range slices.Chunk(s.Spec.Seeds, seedsPerBatch) {
			for config := range s.Configs() {
				batch = s.appendWaiting(batch, s.Spec.TrialsAt(s.Data, config, seeds))
				if len(batch) >= size && !flush() {
					return
				}
			}
			if len(batch) > size/2 && !flush() {
				return
			}
		}
		flush()
	}
}

func (s *State) appendWaiting(batch []pending, trials []sweep.Trial) []pending {
	for _, t := range trials {
		if s.isWaiting(t) {
			batch = append(batch, pending{Trial: t})
		}
	}
	return batch
}
