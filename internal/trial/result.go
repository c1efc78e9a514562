// Package trial is the vocabulary that the other layers share: what a trial gave, and how it ended.
package trial

import (
	"math"
	"time"
)

// Status says how a trial ended.
type Status string

// The statuses. Only OK and Diverged are stored under a trial's id, since
// the others depend on the run.
const (
	OK       Status = "ok"
	Diverged Status = "diverged"
	Failed   Status = "failed"
	Stopped  Status = "stopped"
	// Running is the status of a result so far.
	Running Status = "running"
)

// Result is what a trial gave. A nil *Result stands for a trial that is unfinished.
type Result struct {
	Status Status
	// Error says why the trial diverged or failed.
	Error string
	// Note tells the user of something that the trial had to adjust.
	Note string
	// Run is the id of the run that computed the result.
	Run string
	// StoppedAt is the length at which a search stopped the trial, or 0.
	StoppedAt int
	// Resumable is set if a program left a checkpoint, and Borrowed if it went on from one that a shorter trial had kept.
	Resumable, Borrowed bool
	// Started and Finished are the times of the attempt that gave the result, and Worker is where that ran.
	Started, Finished time.Time
	Worker            string

	// Values holds the study's columns by name. Each is an int64, a float64, a string or a []float64.
	Values map[string]any
	// Epochs holds each metric's value at every epoch.
	Epochs map[string][]float64
	// EpochNumbers numbers the entries of Epochs. If it is nil, they count from 1.
	EpochNumbers []float64
	// Predictions is nil unless the trial kept its answers on the test rows.
	Predictions *Predictions

	// Texts holds what is known of a program's run that is no number, by column.
	Texts map[string]string
	// Outputs are the program's files that are kept.
	Outputs []Output
}

// Output is a file that a program has left.
type Output struct {
	// Path has forward slashes, and is relative to the program's folder.
	Path       string `json:"path"`
	SHA256     string `json:"sha256"`
	Bytes      int64  `json:"bytes"`
	Executable bool   `json:"executable,omitempty"`
}

// Predictions are a model's answers on the test rows. A classifier has Labels,
// Predicted and Probabilities, and a regression has Targets and Estimates.
type Predictions struct {
	// Rows has each row's position in the data set's table.
	Rows      []int32
	Labels    []int32
	Predicted []int32
	// Probabilities is rows × classes.
	Probabilities []float32
	// Targets are the true values, and Estimates the model's, in the target's units.
	Targets, Estimates []float64
}

// BelongsToRun reports whether the status depends on the run, so that no other may take the result for the trial's.
func (s Status) BelongsToRun() bool { return s == Failed || s == Stopped }

// Is reports whether the trial is finished and has the status.
func (r *Result) Is(status Status) bool { return r != nil && r.Status == status }

// Number returns a numeric value, and whether there is one. An unfinished trial has none.
func (r *Result) Number(name string) (float64, bool) {
	switch value := r.value(name).(type) {
	case float64:
		return value, true
	case int64:
		return float64(value), true
	}
	return 0, false
}

// Finite returns a numeric value, or nil if there is none or it is not finite.
func (r *Result) Finite(name string) *float64 {
	x, has := r.Number(name)
	if !has || math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}

// Text returns a text value, or "".
func (r *Result) Text(name string) string {
	text, _ := r.value(name).(string)
	return text
}

// Floats returns a value that is a list, or nil.
func (r *Result) Floats(name string) []float64 {
	list, _ := r.value(name).([]float64)
	return list
}

func (r *Result) value(name string) any {
	if r == nil {
		return nil
	}
	return r.Values[name]
}

// StopAt returns the result of a short trial as that of a longer one, which a
// search stopped at that length. The copy shares the original's values.
func (r *Result) StopAt(length int) *Result {
	stopped := *r
	stopped.StoppedAt = length
	if r.Status == OK {
		stopped.Status = Stopped
	}
	return &stopped
}
