package scheduler

import (
	"math"

	"github.com/pcsweep/pcsweep/internal/scheduler/search"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// candidate is a configuration that a search tries.
type candidate struct {
	params sweep.Config
	// trials has those of each rung that it has reached, one for each of the sweep's seeds.
	trials [][]sweep.Trial
	// seeds is how many of those are trained.
	seeds int
	// stopped is set once it is sure to go to no further rung.
	stopped bool
}

func (c *candidate) rung() int { return len(c.trials) - 1 }

// at returns the trials that are trained at a rung, and granted those of its latest.
func (c *candidate) at(rung int) []sweep.Trial { return c.trials[rung][:c.seeds] }
func (c *candidate) granted() []sweep.Trial    { return c.at(c.rung()) }

// firstSeeds is the number of seeds that every candidate gets. A live rule watches the first
// alone, since a verdict on each seed would seldom let all of a configuration's through.
func (s *State) firstSeeds() int {
	switch {
	case s.Spec.Stopping().Live():
		return 1
	case s.Spec.Search.Race:
		return min(search.FirstSeeds, len(s.Spec.Seeds))
	}
	return len(s.Spec.Seeds)
}

// outcomesOf returns those of some trials, or nil while any is unfinished.
func (s *State) outcomesOf(trials []sweep.Trial) []*trial.Outcome {
	outcomes := make([]*trial.Outcome, len(trials))
	for i, t := range trials {
		outcomes[i] = s.outcomes.Get(t.ID)
		if outcomes[i] == nil {
			return nil
		}
	}
	return outcomes
}

// meanLoss is the mean score of a configuration's trials, signed so that lower is better. It is +Inf if one of them has no score.
func (s *State) meanLoss(outcomes []*trial.Outcome) float64 {
	// Scores are summed in a unit that is a power of two, which changes no digit and keeps huge ones from overflowing.
	const unit = 1 << 20
	var sum float64
	for _, outcome := range outcomes {
		if outcome.Score == nil {
			return math.Inf(1)
		}
		sum += *outcome.Score / unit
	}
	return s.Spec.Loss(sum / float64(len(outcomes)) * unit)
}

// judge is Spec.Judge of some trials' means.
func judge(spec *sweep.Spec, outcomes []*trial.Outcome) (losses, excess []float64) {
	return spec.Judge(func(metric string) float64 {
		var values []float64
		for _, outcome := range outcomes {
			if value, has := outcome.Further[metric]; has {
				values = append(values, value)
			} else if metric == spec.Metric && outcome.Score != nil {
				values = append(values, *outcome.Score)
			}
		}
		return stats.MeanInterval(values).Mean
	})
}

func (s *State) feasible(outcomes []*trial.Outcome) bool {
	_, excess := judge(s.Spec, outcomes)
	return sweep.Feasible(excess)
}

// finalLoss is a candidate's loss if it is feasible, and has a score on all seeds at the last rung. Otherwise it is +Inf.
func (s *State) finalLoss(c *candidate) float64 {
	if c.rung() < s.lastRung() || c.seeds < len(s.Spec.Seeds) {
		return math.Inf(1)
	}
	outcomes := s.outcomesOf(c.granted())
	if outcomes == nil || math.IsInf(s.meanLoss(outcomes), 1) || !s.feasible(outcomes) {
		return math.Inf(1)
	}
	scores := make([]float64, len(outcomes))
	for i, outcome := range outcomes {
		scores[i] = *outcome.Score
	}
	return s.Spec.Loss(stats.MeanInterval(scores).Mean) // as the summary has it, so that both break a tie alike
}

// winner returns the candidate with the least finalLoss, or -1 if there is none.
func (s *State) winner() (number int, loss float64) {
	number = -1
	loss = math.Inf(1)
	for i, c := range s.candidates {
		if own := s.finalLoss(c); own < loss {
			number = i
			loss = own
		}
	}
	return number, loss
}
