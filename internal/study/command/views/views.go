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
	var trials, epochs []table.Column
	for _, name := range names {
		trials = append(trials, table.Float.Column(name, "A metric's last value, or with `reduce: best` its value at the best epoch"))
		epochs = append(epochs, table.Float.Column(name, "What the program reported for a metric in this epoch"))
	}
	means := slices.Clone(trials)
	if spec.Reduce == sweep.BestEpoch && isFree(trial.BestEpochColumn) {
		names = append(names, trial.BestEpochColumn)
		trials = append(trials, table.Float.Column(trial.BestEpochColumn, "With `reduce: best`, the epoch that the metrics are taken from"))
	}
	trials = append(trials, command.Study.Columns...)
	for _, name := range reported.Texts {
		if isFree(name) {
			trials = append(trials, textColumn(name))
		}
	}
	return view.Layout{Trials: trials, Epochs: epochs, Means: means, FractionalEpochs: reported.FractionalEpochs}
}

func textColumn(name string) table.Column {
	if i := table.Index(command.Study.Texts, name); i >= 0 {
		return command.Study.Texts[i]
	}
	return table.Text.Column(name, "The last value of a text or a list that the program reported")
}
