package scheduler

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/pcsweep/pcsweep/internal/scheduler/search"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// observe returns what a sampler sees of some candidates: the first rung and the first seeds, which all of them get.
func (s *State) observe(space sweep.Space, candidates []*candidate) []search.Observation {
	all := make([][]*trial.Outcome, len(candidates))
	for i, c := range candidates {
		all[i] = s.outcomesOf(c.trials[0][:s.firstSeeds()])
	}
	effects := seedEffects(all, s.firstSeeds())
	forecast := s.newForecast(all)

	history := make([]search.Observation, len(candidates))
	for i, outcomes := range all {
		point := space.Point(candidates[i].params)
		switch {
		case outcomes == nil:
			history[i] = search.Observation{Point: point, Loss: math.NaN()}
		case outcomes[0].Status == trial.Stopped:
			history[i] = s.observation(point, outcomes, forecast.finalLoss(s.Spec.Losses(outcomes[0].Reports)))
		default:
			history[i] = s.observation(point, outcomes, s.meanLoss(outcomes))
			history[i].Noise = noise(outcomes, effects)
		}
	}
	return history
}

func (s *State) observeLessons(space sweep.Space) (history []search.Observation) {
	if s.lessons == nil {
		return nil
	}
	for _, lesson := range s.lessons.Configs {
		o := s.observation(space.Point(lesson.Params), lesson.Trials, s.meanLoss(lesson.Trials))
		o.Noise = noise(lesson.Trials, make([]float64, len(lesson.Trials)))
		history = append(history, o)
	}
	return history
}

// observation has the loss +Inf if any of the metrics is missing.
func (s *State) observation(point search.Point, outcomes []*trial.Outcome, loss float64) search.Observation {
	others, excess := judge(s.Spec, outcomes)
	if math.IsInf(loss, 1) || slices.Contains(slices.Concat(others, excess), math.Inf(1)) && outcomes[0].Status != trial.Stopped {
		return search.Observation{Point: point, Loss: math.Inf(1)}
	}
	for i := range excess {
		if math.IsInf(excess[i], 1) { // it was stopped before it could report that
			excess[i] = 0
		}
	}
	return search.Observation{Point: point, Loss: loss, Others: others, Excess: excess}
}

func scored(outcomes []*trial.Outcome) bool {
	return outcomes != nil && !slices.ContainsFunc(outcomes, func(o *trial.Outcome) bool { return o.Score == nil })
}

// seedEffects returns how much each seed adds to every configuration's score, as by an easy split.
// That changes no comparison, and so is no noise.
func seedEffects(all [][]*trial.Outcome, seeds int) []float64 {
	effects := make([]float64, seeds)
	for seed := range effects {
		var differences []float64
		for _, outcomes := range all {
			if scored(outcomes) {
				differences = append(differences, *outcomes[seed].Score-*outcomes[0].Score)
			}
		}
		const fewest = 4
		if len(differences) >= fewest {
			effects[seed] = search.UpperMedian(differences)
		}
	}
	return effects
}

// noise is the standard error of some seeds' mean score, or 0 if that is unknown.
func noise(outcomes []*trial.Outcome, effects []float64) float64 {
	if len(outcomes) < 2 || !scored(outcomes) {
		return 0
	}
	scores := make([]float64, len(outcomes))
	for i, outcome := range outcomes {
		scores[i] = *outcome.Score - effects[i]
	}
	standardError := stat.StdErr(stat.StdDev(scores, nil), float64(len(scores)))
	if math.IsNaN(standardError) || math.IsInf(standardError, 0) {
		return 0
	}
	return standardError
}

// forecast guesses how a stopped trial would have ended, from those that ran to their ends.
// Its last loss alone would make every stopped trial look far worse than it is.
type forecast struct {
	// gains has the median of what was still gained after each rung.
	gains []float64
	// floor is their median final loss. A stopped trial was behind most of them.
	floor float64
}

func (s *State) newForecast(all [][]*trial.Outcome) forecast {
	var gains [][]float64
	var finals []float64
	for _, outcomes := range all {
		if !scored(outcomes) {
			continue
		}
		final := s.Spec.Loss(*outcomes[0].Score)
		finals = append(finals, final)
		for rung, loss := range s.Spec.Losses(outcomes[0].Reports) {
			if rung == len(gains) {
				gains = append(gains, nil)
			}
			gains[rung] = append(gains[rung], loss-final)
		}
	}
	f := forecast{floor: math.Inf(-1)}
	if finals != nil {
		f.floor = search.UpperMedian(finals)
	}
	for _, some := range gains {
		f.gains = append(f.gains, search.UpperMedian(some))
	}
	return f
}

func (f forecast) finalLoss(losses []float64) float64 {
	rung := len(losses) - 1
	switch {
	case rung < 0:
		return math.Inf(1)
	case rung < len(f.gains):
		return max(losses[rung]-f.gains[rung], f.floor)
	}
	return max(losses[rung], f.floor)
}
