package analysis

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// IsExplanation reports whether a table is made from explanations.
func IsExplanation(table string) bool { return builders[table].explains }

// explained is one explainer's account of one trial. The indirect route counts as an explainer.
type explained struct {
	trial     ledger.Entry
	explainer string
	answer    ledger.Answer
	*ledger.Attribution
}

func (s *scope) readExplanations(ctx context.Context, c *configuration, collected *protocol.Collected) error {
	if s.requests == nil {
		return nil
	}
	answers := make([][]ledger.Answer, len(c.trials))
	err := parallel.Each(len(c.trials), func(i int) (err error) {
		if c.trials[i].Result.Status() == ledger.OK {
			answers[i], err = s.requests.Answers(ctx, s.info.Name, c.trials[i].Trial, ledger.NoRequest)
		}
		return err
	})
	for i, e := range c.trials {
		found := slices.DeleteFunc(answers[i], func(a ledger.Answer) bool { return a.Explanation == nil })
		for _, a := range found {
			if c.explained = append(c.explained, explained{e, a.Explainer, a, &a.Direct}); a.Indirect != nil {
				c.explained = append(c.explained, explained{e, mlp.Indirect, a, a.Indirect})
			}
		}
		collected.Explained += min(len(found), 1)
	}
	return err
}

// explainedKey starts every table of explanations.
var explainedKey = slices.Concat(trialKey, table.Columns(table.Text, sweep.MethodParam, "explainer"), table.Columns(table.Bool, "approximate"),
	table.Columns(table.Int, "class"), table.Columns(table.Text, "class_name"))

// allClasses stands for no class in particular.
const allClasses = -1

func (s *scope) explainedCells(config string, t sweep.Trial, explainer string, class int) table.Row {
	row := table.Row{t.ID, config, s.info.Name, t.Seed, t.Params[sweep.MethodParam], explainer, explainer == mlp.Indirect}
	if class == allClasses {
		return append(row, nil, nil)
	}
	return append(row, int64(class), s.info.ClassNames[class])
}

func attributionColumns(*scope) []table.Column {
	return slices.Concat(explainedKey, table.Columns(table.Text, "feature"), table.Columns(table.Float, "importance"))
}

func attributionRows(s *scope, c *configuration, emit sink) {
	for _, x := range c.explained {
		list := func(class int, importance []float64) {
			row := s.explainedCells(c.id, x.trial.Trial, x.explainer, class)
			for j, name := range s.info.FeatureNames {
				row = append(row[:len(explainedKey)], name, importance[j])
				emit(row)
			}
		}
		for class := range s.info.ClassNames {
			list(class, x.Importance[class*len(s.info.FeatureNames):])
		}
		if x.explainer == mlp.Permutation { // the drop in accuracy is no plain mean over classes
			list(allClasses, x.Overall)
		}
	}
}

func localColumns(*scope) []table.Column {
	return slices.Concat(explainedKey, table.Columns(table.Int, "row", "label"), table.Columns(table.Text, "label_name", "feature"),
		table.Columns(table.Float, "standardised", "value"))
}

func localRows(s *scope, c *configuration, emit sink) {
	p, classes := len(s.info.FeatureNames), len(s.info.ClassNames)
	for _, x := range c.explained {
		for i, place := range x.answer.Rows[:min(x.answer.Local, len(x.answer.Rows))] {
			for class := range classes {
				label := x.answer.Labels[i]
				row := append(s.explainedCells(c.id, x.trial.Trial, x.explainer, class), int64(s.info.SourceRow(int(place))), int64(label), s.info.ClassNames[label])
				for j, name := range s.info.FeatureNames {
					emit(append(row, name, float64(x.answer.Inputs[i*p+j]), float64(x.Values[(i*classes+class)*p+j])))
				}
			}
		}
	}
}
