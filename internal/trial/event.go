package trial

import "strings"

// Event is one entry of a run's journal. Exactly one of its fields is set.
// Journals outlive a build, so fields may be added here and never renamed.
type Event struct {
	Proposed *Proposal `json:"proposed,omitempty"`
	Finished *Outcome  `json:"finished,omitempty"`
	Decided  *Cut      `json:"decided,omitempty"`
	// Lost is the id of a finished trial whose result or model has since been damaged or deleted.
	Lost string `json:"lost,omitempty"`

	Granted   []Grant     `json:"granted,omitempty"`
	Advanced  []Advance   `json:"advanced,omitempty"`
	Learned   *Lessons    `json:"learned,omitempty"`
	Concluded *Conclusion `json:"concluded,omitempty"`
	// Revived has the ids of stopped trials that run again, to their ends.
	Revived []string `json:"revived,omitempty"`
	// Elapsed is the seconds that a search with a time limit has taken so far, in all its runs.
	Elapsed float64 `json:"elapsed,omitempty"`
}

// Proposal is a batch of configurations that a search has chosen to try.
type Proposal struct {
	// First is the number of candidates that came before these.
	First   int                 `json:"first"`
	Configs []map[string]string `json:"configs"`
}

// Cut is a stopping rule's decision, once every running candidate has reached a rung.
type Cut struct {
	Rung int `json:"rung"`
	// Stopped has the numbers of the candidates that go no further.
	Stopped []int `json:"stopped"`
	// Continued has those of the others whose programs go on from their checkpoints.
	Continued []int `json:"continued,omitempty"`
}

// Grant raises the number of seeds on which a candidate is trained.
type Grant struct {
	Candidate int `json:"candidate"`
	Seeds     int `json:"seeds"`
}

// Advance takes one candidate to its next rung.
type Advance struct {
	Candidate int `json:"candidate"`
	Rung      int `json:"rung"`
	// From is the candidate whose checkpoints it goes on from. Only pbt takes another's.
	From int `json:"from"`
	// Params, if set, replace the candidate's.
	Params map[string]string `json:"params,omitempty"`
	// Continued is set if the new trials differ from ones that start afresh, and so have ids of their own.
	Continued bool `json:"continued,omitempty"`
}

// Lessons are the configurations of other runs that a search's sampler sees.
type Lessons struct {
	Configs []Lesson `json:"configs"`
}

// Lesson is one of those, with the trials that gave its scores.
type Lesson struct {
	Params map[string]string `json:"params"`
	Trials []*Outcome        `json:"trials"`
}

// Conclusion ends a search's decisions. The candidates that are short of the last rung are stopped.
type Conclusion struct {
	// Confirm, if set, is the candidate that is scored again on fresh seeds.
	Confirm *int `json:"confirm,omitempty"`
}

// Outcome is what a run needs to know of a finished or failed trial without reading its result.
type Outcome struct {
	Trial  string `json:"trial"`
	Status Status `json:"status"`
	// Score is the sweep's metric. It is nil unless the trial is ok and the metric finite.
	Score *float64 `json:"score,omitempty"`
	// Further has the finite values of the other metrics that the sweep judges by.
	Further map[string]float64 `json:"further,omitempty"`
	// Reports has the score at each rung of a live stopping rule that the trial reached.
	Reports []float64 `json:"reports,omitempty"`
	// Epochs is how far it came under such a rule.
	Epochs int `json:"epochs,omitempty"`
	// Resumable is the result's.
	Resumable bool `json:"resumable,omitempty"`
	// Error says why the trial failed.
	Error string `json:"error,omitempty"`
	// Reused is set if another run computed the result.
	Reused bool `json:"reused,omitempty"`
	Copy
}

// Clone returns an outcome whose texts share no memory with the result that they came from.
func (o *Outcome) Clone() *Outcome {
	clone := *o
	clone.Trial = strings.Clone(o.Trial)
	clone.Status = Status(strings.Clone(string(o.Status)))
	clone.Error = strings.Clone(o.Error)
	return &clone
}

// Copy says which of the stored copies of a result a run uses. A failed trial has none.
type Copy struct {
	Segment string `json:"segment,omitempty"`
	Offset  int64  `json:"offset,omitempty"`
	Length  int64  `json:"length,omitempty"`
}
