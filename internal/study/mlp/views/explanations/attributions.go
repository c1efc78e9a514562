// Package explanations has the tables and the part of the report that show what
// the explainers found in the networks of the study mlp.
package explanations

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
)

var (
	// Attributions has each feature's importance for each class.
	Attributions = view.Table{Name: "attributions", Columns: attributionColumns, NewBuilder: view.EachConfig(attributionRows), Explains: true}
	// LocalAttributions has each feature's value for single rows.
	LocalAttributions = view.Table{Name: "local_attributions", Columns: localColumns, NewBuilder: view.EachConfig(localRows), Explains: true}
)

// attribution is what one explainer found in one trial. The indirect route counts as an explainer.
type attribution struct {
	*repo.Attribution
	trial     sweep.Trial
	explainer string
	answer    repo.Answer
}

func attributionsOf(c *view.Config) (all []attribution) {
	for _, t := range c.Trials {
		for _, answer := range t.Answers {
			all = append(all, attribution{&answer.Direct, t.Trial, answer.Explainer, answer})
			if answer.Indirect != nil {
				all = append(all, attribution{answer.Indirect, t.Trial, mlp.Indirect, answer})
			}
		}
	}
	return all
}

// keyColumns start every table of explanations.
var keyColumns = slices.Concat(view.TrialColumns, []table.Column{
	table.Text.Column(mlp.Method, "The trial's method"),
	table.Text.Column("explainer", "`shap`, `shap-indirect`, `saliency` or `permutation`"),
	table.Bool.Column("approximate", "Whether the explainer is `shap-indirect`, which is exact only for a linear model"),
	table.Int.Column("class", "The index of the class that is explained, from 0. Null where `permutation` covers all classes together"),
	table.Text.Column("class_name", "That class's name"),
})

var featureColumn = table.Text.Column("feature", "The feature's name in the data")

// allClasses stands for no class in particular.
const allClasses = -1

func keyCells(s *view.Scope, c *view.Summary, t sweep.Trial, explainer string, class int) table.Row {
	row := append(s.TrialCells(c, t), t.Params[mlp.Method], explainer, explainer == mlp.Indirect)
	if class == allClasses {
		return append(row, nil, nil)
	}
	return append(row, int64(class), outputsOf(s.Info)[class])
}

func attributionColumns(*view.Scope) []table.Column {
	return slices.Concat(keyColumns, []table.Column{
		featureColumn,
		table.Float.Column("importance", "The mean magnitude of the feature's values over the explained rows. For `permutation`, the drop in accuracy or the rise in squared error"),
	})
}

func attributionRows(s *view.Scope, c *view.Config, emit view.Sink) {
	features := s.Info.FeatureNames
	for _, a := range attributionsOf(c) {
		list := func(class int, importance []float64) {
			row := keyCells(s, c.Summary, a.trial, a.explainer, class)
			for j, name := range features {
				row = append(row[:len(keyColumns)], name, importance[j])
				emit(row)
			}
		}
		for class := range outputsOf(s.Info) {
			list(class, a.Importance[class*len(features):])
		}
		if a.explainer == mlp.Permutation { // the drop in accuracy is no plain mean over classes
			list(allClasses, a.Overall)
		}
	}
}

func localColumns(*view.Scope) []table.Column {
	return slices.Concat(keyColumns, []table.Column{
		table.Int.Column("row", "The explained row, numbered as in `predictions`"),
		table.Int.Column("label", "The index of the row's true class. Null in a regression"),
		table.Text.Column("label_name", "The true class's name"),
		featureColumn,
		table.Float.Column("standardised", "The feature's standardised value in this row, which is the network's input"),
		table.Float.Column("value", "The feature's attribution in this row"),
	})
}

func localRows(s *view.Scope, c *view.Config, emit view.Sink) {
	features := len(s.Info.FeatureNames)
	classes := len(outputsOf(s.Info))
	for _, a := range attributionsOf(c) {
		for i := range min(a.answer.Local, len(a.answer.Rows)) {
			sourceRow := s.Info.SourceRow(int(a.answer.Rows[i]))
			label := table.Row{nil, nil}
			if !s.Info.Data.Regression {
				label = table.Row{int64(a.answer.Labels[i]), s.Info.ClassNames[a.answer.Labels[i]]}
			}
			inputs := a.answer.Inputs[i*features:]
			for class := range classes {
				values := a.Values[(i*classes+class)*features:]
				row := keyCells(s, c.Summary, a.trial, a.explainer, class)
				row = append(row, int64(sourceRow))
				row = append(row, label...)
				for j, name := range s.Info.FeatureNames {
					emit(append(row, name, float64(inputs[j]), float64(values[j])))
				}
			}
		}
	}
}
