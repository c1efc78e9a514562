package protocol

import "fmt"

// MemoKey is the field of a Sweep workflow's memo that holds a Memo.
const MemoKey = "pcsweep"

// Memo is what a Sweep workflow is labelled with.
type Memo struct {
	Run string `json:"run"`
	// Fingerprint covers the sweep, its local data and its store.
	Fingerprint string `json:"fingerprint"`
	// Boot names the server with which the run is to end, if any.
	Boot string `json:"boot,omitempty"`
}

// The search attributes, of which the last is a list.
const (
	ProjectAttribute = "PcsweepProject"
	SweepAttribute   = "PcsweepSweep"
	DatasetAttribute = "PcsweepDataset"
)

// Score is the running mean of a sweep's metric over some trials.
type Score struct {
	Sum    float64 `json:"sum"`
	Trials int     `json:"trials"`
}

// Leader is the method with the best mean so far on a data set.
type Leader struct {
	Dataset string  `json:"dataset"`
	Method  string  `json:"method"`
	Mean    float64 `json:"mean"`
	Trials  int     `json:"trials"`
}

// Describe puts a leader into words.
func (l Leader) Describe(metric string) string {
	return fmt.Sprintf("%s: %s leads, with a mean %s of %.4g (n = %d)", l.Dataset, l.Method, metric, l.Mean, l.Trials)
}
