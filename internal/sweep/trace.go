package sweep

import "math"

// Lost is the loss of a configuration with a seed that diverged or failed. JSON has no infinity.
const Lost = math.MaxFloat64

// Trace is how far a search has come on one data set.
type Trace struct {
	// Candidates are in the order in which they were proposed.
	Candidates []Candidate `json:"candidates"`
	// Rung is the one that the candidates which have not stopped are on.
	Rung int `json:"rung"`

	// Algorithm is the search's, or the one that auto has chosen.
	Algorithm string `json:"-"`
	// EndedBy is "time" or "target" if that has ended the search.
	EndedBy string `json:"-"`
	// Learned counts the configurations of other runs that the sampler saw.
	Learned int `json:"-"`
}

// Candidate is a configuration that a search tries.
type Candidate struct {
	Params Config `json:"params"`
	// Losses has the mean over seeds at each rung so far, signed so that lower is better.
	Losses  []float64 `json:"losses,omitempty"`
	Stopped bool      `json:"stopped,omitempty"`
	// Epochs has the epoch of each loss, where there is a stopping rule.
	Epochs []int `json:"-"`
	// Trials counts the seeds that it was given, and Spent is their epochs in all.
	Trials, Spent int `json:"-"`
}

// Loss turns a mean of the metric into a loss, and back.
func (s *Spec) Loss(score float64) float64 { return s.Goal.Loss(score) }

// Losses returns the Loss of each score.
func (s *Spec) Losses(scores []float64) []float64 {
	losses := make([]float64, len(scores))
	for i, score := range scores {
		losses[i] = s.Loss(score)
	}
	return losses
}
