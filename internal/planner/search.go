package planner

import (
	"math"

	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// addRound plans the trials that a search waits for, and guesses at the work after them.
func (p *Plan) addRound(w *work, spec *sweep.Spec, v sweep.Variant, shape study.Shape) {
	s, rungs := p.Search, spec.Rungs()
	last := len(rungs) - 1
	p.Trials.Total, p.Round = spec.TrialsOn(v), 1
	for i, c := range s.Candidates {
		if p.Round += len(c.Losses); c.Stopped || len(c.Losses) == len(rungs) {
			tally := s.Tallies[i]
			if c.Stopped {
				tally.Scores = nil
			}
			p.Add(tally)
		}
	}
	// stretch prices a rung for a trial that goes on from the one before.
	stretch := func(t sweep.Trial, rung int) study.Cost {
		cost := w.study.Estimate(spec.Shortened(t.Params, rungs[rung]), shape)
		if rung > 0 {
			cost.Seconds *= 1 - float64(rungs[rung-1])/float64(rungs[rung])
		}
		return cost
	}
	for _, t := range s.Waiting {
		w.add(t, new(stretch(t, s.Rung)))
	}
	seeds, typical := len(spec.Seeds), s.Waiting[0]
	running := float64(p.Trials.Total / seeds)
	p.Later = (running - float64(len(s.Candidates))) * float64(seeds) * w.seconds / float64(len(s.Waiting))
	for rung := 1; rung <= last; rung++ {
		if running = math.Ceil(running / float64(spec.Search.Stopping.Factor)); rung > s.Rung {
			p.Later += running * float64(seeds) * stretch(typical, rung).Seconds
		}
	}
}

// mark tells each trial whether it counts as finished, and whether it may go on later.
func (p *Plan) mark(spec *sweep.Spec) {
	provisional := waits(p.Search) && p.Search.Rung < len(spec.Rungs())-1
	for _, pack := range p.Train {
		for i := range pack.Items {
			pack.Items[i].Provisional, pack.Items[i].Keep = provisional, provisional || spec.KeepCheckpoints
		}
	}
}

func waits(s *ledger.Search) bool { return s != nil && len(s.Waiting) > 0 }
