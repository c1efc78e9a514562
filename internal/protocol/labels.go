package protocol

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
