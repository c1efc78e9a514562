// Package study says what a study declares. Declarations are pure; a study's
// runner and its views are kept in packages of their own, below its declaration.
package study

import (
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Study declares one kind of trial.
type Study struct {
	sweep.Study
	// Columns are what a result adds to the trials table, and Epochs the
	// lists that it adds to the epochs table. A Bool among those, NAME, is true
	// for as many epochs as the result's NAME_epochs says.
	Columns, Epochs []table.Column
	// Texts are the columns that the trials table has only once some trial has reported them.
	Texts []table.Column
	// Summarised names the columns, besides the metrics, whose means are in the summary.
	Summarised []string

	// Preparation returns a group, whose trials are best run together, and a
	// need within it. Preparing one trial of each need serves all the group.
	// It is nil if trials share nothing.
	Preparation func(sweep.Trial) (group, need string)
	// Prepared returns the ids of the stored preparations that a trial uses, as far as
	// its result, which may be nil, tells. Removing a sweep spares those of the others.
	Prepared func(t sweep.Trial, result *trial.Result) []string
	// Unprepared is set if a runner holds what a group shares in memory. Nothing
	// is then prepared ahead, and a group stays in one pack.
	Unprepared bool
	// TrainAlike, if set, reports whether two trials only score one training in different
	// ways. Such neighbours stay in one pack, where the runner trains once.
	TrainAlike func(a, b sweep.Trial) bool
	// Together is set if trials share a GPU, many at once, in packs sized for
	// that. The runner is then a registry.GPURunner.
	Together bool
	// Estimate prices a trial, roughly and without looking at the data.
	Estimate Estimator

	// Explanation returns the id of what a job finds in a trial's model. It is nil if the study has no explainers.
	Explanation func(sweep.Trial, sweep.Job) string
	// Refit is nil if the study has no models to train on all rows.
	Refit *Refit
}

// Refit says how a sweep's winner is trained once more, on all rows.
type Refit struct {
	// Metric is one that needs no rows held out.
	Metric sweep.Metric
	// Adapt changes what relies on rows held out, given the winner's results. It returns a note for the user, or "".
	Adapt func(c sweep.Config, results []*trial.Result) (note string)
}

// Shape is the size of a split data set. Data that is drawn has only its Kind.
type Shape struct {
	Kind              string
	Train, HeldOut    int // rows
	Features, Classes int
}

// Estimator prices a trial on data of some shape.
type Estimator func(sweep.Config, Shape) Cost

// Cost is what a trial takes of one core with vector kernels.
type Cost struct {
	// Group is spent once for the trial's group, and Need once for its need.
	GroupSeconds, NeedSeconds, Seconds float64
	// PrepareBytes are held while the trial's group and need are prepared.
	PrepareBytes float64
	// SharedBytes are held once on a worker for all the running trials of a group
	// that have the same Inputs, and Bytes for each of them.
	SharedBytes, Bytes float64
	Inputs             string
	// Path, if set, lets trials share the start of their training. EpochSeconds has the
	// time of an epoch on each of its legs, and StateBytes the memory of a state.
	Path         Path
	EpochSeconds []float64
	StateBytes   float64
}

// Slowed returns the cost on a core that takes some times as long.
func (c Cost) Slowed(factor float64) Cost {
	c.GroupSeconds *= factor
	c.NeedSeconds *= factor
	c.Seconds *= factor
	c.EpochSeconds = slices.Clone(c.EpochSeconds)
	for i := range c.EpochSeconds {
		c.EpochSeconds[i] *= factor
	}
	return c
}

// WithValidation follows each test column with its validation column, if there are validation rows.
// A test column's help must speak of "test rows", since the other's is made from it.
func WithValidation(columns []table.Column, split sweep.Split) (all []table.Column) {
	for _, c := range columns {
		all = append(all, c)
		if name, ok := sweep.ValidationTwin(c.Name); ok && split.Validation > 0 {
			help := strings.ReplaceAll(c.Help, "test rows", "validation rows")
			all = append(all, c.Type.Column(name, help))
		}
	}
	return all
}
