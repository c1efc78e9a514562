package scheduler

import (
	"maps"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

const (
	// A live rule compares a trial with at most this many of the latest at each rung.
	mostRivals = 64
	mostRungs  = 100
	// A rival is known by so many digits of its id.
	rivalDigits = 12
)

// Rivals has other trials' losses at the rungs of a live rule, by RivalName.
type Rivals map[string][]float64

// RivalName shortens a trial's id.
func RivalName(id string) string { return id[:min(len(id), rivalDigits)] }

// rivals returns those of the finished trials.
func (s *State) rivals() Rivals {
	rivals := Rivals{}
	var counts [mostRungs]int
	for _, c := range slices.Backward(s.candidates) {
		outcome := s.contender(c)
		if outcome == nil {
			continue
		}
		if counts[len(outcome.Reports)-1] < mostRivals {
			rivals[RivalName(outcome.Trial)] = s.Spec.Losses(outcome.Reports)
			for rung := range outcome.Reports {
				counts[rung]++
			}
		}
	}
	return rivals
}

// contender returns the outcome of a candidate's watched trial, or nil unless that has reached a rung and may still win.
func (s *State) contender(c *candidate) *trial.Outcome {
	outcome := s.outcomes.Get(c.trials[0][0].ID)
	if outcome == nil || len(outcome.Reports) == 0 || CannotWin(s.Spec, outcome) {
		return nil
	}
	return outcome
}

// CannotWin reports whether a trial has diverged, failed or broken a constraint. Such a one is no reason to stop another.
func CannotWin(spec *sweep.Spec, outcome *trial.Outcome) bool {
	_, excess := judge(spec, []*trial.Outcome{outcome})
	if outcome.Status == trial.Stopped { // it may have been stopped before it could report a metric
		return slices.ContainsFunc(excess, func(x float64) bool { return x > 0 && !math.IsInf(x, 1) })
	}
	return outcome.Score == nil || !sweep.Feasible(excess)
}

// at returns the losses of those that have reached a rung, but for one trial's.
func (r Rivals) at(rung int, except string) (losses [][]float64) {
	for name, own := range r {
		if len(own) > rung && name != RivalName(except) {
			losses = append(losses, own)
		}
	}
	return losses
}

// Enough reports whether more rivals would add nothing at a rung.
func (r Rivals) Enough(rung int) bool { return len(r.at(rung, "")) >= mostRivals }

// With returns the rivals of both sets.
func (r Rivals) With(others Rivals) Rivals {
	all := Rivals{}
	maps.Copy(all, others)
	maps.Copy(all, r)
	return all
}

// Stops reports whether the sweep's live rule stops a trial at the last rung that it has a loss for.
func (r Rivals) Stops(spec *sweep.Spec, id string, losses []float64) bool {
	return spec.Search.Stopping.Rule().Stops(losses, r.at(len(losses)-1, id))
}

// Reports returns a trial's score at each rung of the sweep's live rule that its curve has reached. That is
// the first one reported at or after the rung's epoch, so a score may come as seldom as it likes.
// With `reduce: best` it is the best up to there.
func Reports(spec *sweep.Spec, curves *trial.Result) (scores []float64) {
	rule := spec.Search.Stopping.Rule()
	next := rule.Rung(0)
	standing := math.NaN()
	for row, score := range curves.Epochs[spec.Metric] {
		if math.IsInf(score, 0) {
			break
		} else if math.IsNaN(score) {
			continue
		}
		if spec.Reduce != sweep.BestEpoch || math.IsNaN(standing) || spec.Loss(score) < spec.Loss(standing) {
			standing = score
		}
		for curves.EpochAt(row) >= float64(next) && len(scores) < mostRungs {
			scores = append(scores, standing)
			next = rule.Rung(len(scores))
		}
	}
	return scores
}

// EndsAtFirstRung reports whether trials have ended well, and all at or before a live rule's first rung.
func (s *State) EndsAtFirstRung() bool {
	ended := false
	for outcome := range s.outcomes.All() {
		if outcome.Status == trial.OK && outcome.Epochs > s.Spec.Search.Stopping.MinEpochs {
			return false
		}
		ended = ended || outcome.Status == trial.OK
	}
	return ended
}
