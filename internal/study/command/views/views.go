// Package views has the columns and the parts of the report that show a user's own program.
package views

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/study/command"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// Tables are the study's result tables.
var Tables = view.Set{
	Tables:   []view.Table{view.Trials, view.Epochs, view.Summaries, view.Comparisons, view.TunedMethods, view.Ranking},
	Discover: layout,
}

// Report is what the study adds to the report.
var Report = report.Parts{MoreTables: []string{view.Epochs.Name}, Load: load}

// layout has a column for each of the program's metrics. The one that ranks
// comes first, and is there even if no trial has reported it.
func layout(spec *sweep.Spec, reported view.Reported) view.Layout {
	names := []string{spec.Metric}
	// A result may come from a sweep that lacked one of this one's parameters.
	isFree := func(name string) bool { return !slices.Contains(names, name) && !spec.IsTaken(name) }
	for _, name := range reported.Metrics {
		if isFree(name) {
			names = append(names, name)
		}
	}
	metrics := table.Columns(table.Float, names...)
	trials := slices.Clone(metrics)
	if spec.Reduce == sweep.BestEpoch && isFree(trial.BestEpochColumn) {
		names = append(names, trial.BestEpochColumn)
		trials = append(trials, table.Column{Name: trial.BestEpochColumn, Type: table.Float})
	}
	trials = append(trials, command.Study.Columns...)
	for _, name := range reported.Texts {
		if isFree(name) {
			trials = append(trials, table.Column{Name: name, Type: table.Text})
		}
	}
	return view.Layout{Trials: trials, Epochs: metrics, Means: metrics, FractionalEpochs: reported.FractionalEpochs}
}
