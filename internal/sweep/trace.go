package sweep

import (
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/pcsweep/pcsweep/internal/sweep/search"
)

// Lost is the loss of a configuration with a seed that diverged or failed. JSON has no infinity.
const Lost = math.MaxFloat64

// Trace is how far a search has come on one data set. It waits for every result
// of a round before it decides anything, so it follows from the sweep and the
// results alone, whatever their timing.
type Trace struct {
	// Candidates are in the order in which they were proposed.
	Candidates []Candidate `json:"candidates"`
	// Rung is the one that the candidates which have not stopped are on.
	Rung int `json:"rung"`
}

// Candidate is a configuration that a search tries.
type Candidate struct {
	Params Config `json:"params"`
	// Losses has the mean over seeds at each rung so far, signed so that lower is better.
	Losses  []float64 `json:"losses,omitempty"`
	Stopped bool      `json:"stopped,omitempty"`
}

// Rungs returns the lengths at which candidates are judged. Without stopping there is one, 0.
func (s *Spec) Rungs() []int {
	if stop := s.Search.Stopping; stop != nil {
		return stop.rule().Rungs(int(parseFloat(s.Axis(stop.Length).Values[0])))
	}
	return []int{0}
}

// Shortened returns a configuration as it is trained for a rung's length.
func (s *Spec) Shortened(c Config, length int) Config {
	if length > 0 {
		c = maps.Clone(c)
		c[s.Search.Stopping.Length] = strconv.Itoa(length)
	}
	return c
}

// Tried yields each candidate at each rung that it has reached.
func (s *Spec) Tried(t *Trace) iter.Seq[Config] {
	return func(yield func(Config) bool) {
		rungs := s.Rungs()
		for _, c := range t.Candidates {
			reached := t.Rung + 1
			if c.Stopped {
				reached = len(c.Losses)
			}
			for _, length := range rungs[:reached] {
				if !yield(s.Shortened(c.Params, length)) {
					return
				}
			}
		}
	}
}

// Loss turns a mean of the metric into a loss, and back.
func (s *Spec) Loss(score float64) float64 {
	if s.Goal == Max {
		return -score
	}
	return score
}

// Advance returns the candidates that lack a loss at the trace's rung, after
// proposing or promoting some if none does. It returns none when the search is over.
func (s *Spec) Advance(t *Trace, v Variant) (waiting []int) {
	for {
		for i, c := range t.Candidates {
			if !c.Stopped && len(c.Losses) == t.Rung {
				waiting = append(waiting, i)
			}
		}
		if waiting != nil || !s.propose(t, v) && !s.promote(t) {
			return waiting
		}
	}
}

// propose adds a batch of candidates. A sampler learns from the first rung, which all reach.
func (s *Spec) propose(t *Trace, v Variant) bool {
	on, before, total := s.On(v), len(t.Candidates), int(s.configurations(v))
	if before >= total || t.Rung > 0 {
		return false
	}
	if s.Search.Algorithm == Grid {
		for c := range on.Configs() {
			if t.Candidates = append(t.Candidates, Candidate{Params: c}); len(t.Candidates) == total {
				break
			}
		}
		return true
	}
	sampler, err := search.New(s.Search.Algorithm, s.Search.Seed, s.Search.Batch)
	if err != nil { // one that a later release has added
		return false
	}
	space, history := on.space(), make([]search.Observation, before)
	for i, c := range t.Candidates {
		history[i] = search.Observation{Point: space.point(c.Params), Loss: unbounded(c.Losses[0])}
	}
	for _, p := range sampler.Propose(space.Space, history, sampler.Batch(before, total)) {
		t.Candidates = append(t.Candidates, Candidate{Params: space.config(p)})
	}
	return len(t.Candidates) > before
}

func unbounded(loss float64) float64 {
	if loss == Lost {
		return math.Inf(1)
	}
	return loss
}

func (s *Spec) promote(t *Trace) bool {
	if t.Rung == len(s.Rungs())-1 || !slices.ContainsFunc(t.Candidates, func(c Candidate) bool { return !c.Stopped }) {
		return false
	}
	var running []*Candidate
	var losses []float64
	for i := range t.Candidates {
		if c := &t.Candidates[i]; !c.Stopped {
			running, losses = append(running, c), append(losses, unbounded(c.Losses[t.Rung]))
		}
	}
	for i, promoted := range s.Search.Stopping.rule().Promote(losses) {
		running[i].Stopped = !promoted
	}
	t.Rung++
	return true
}
