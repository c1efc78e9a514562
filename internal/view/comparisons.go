package view

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// Comparisons has each configuration's paired difference from its baseline.
var Comparisons = Table{Name: "comparisons", Columns: comparisonColumns, NewBuilder: afterRanking(comparisonRows).builder}

func comparisonColumns(s *Scope) []table.Column {
	return slices.Concat(
		s.ConfigColumns(),
		table.Columns(table.Text, "baseline_config_id", "metric"),
		table.Columns(table.Int, "seeds"),
		table.Columns(table.Float, "difference", "ci_low", "ci_high", "corrected_ci_low", "corrected_ci_high", "p", "p_holm"),
	)
}

func comparisonRows(s *Scope, summaries []*Summary, emit Sink) {
	// Stopped configurations and the baselines themselves would only weaken Holm's correction.
	compared := slices.DeleteFunc(slices.Clone(summaries), func(c *Summary) bool {
		return c.Baseline == nil || c.Baseline == c || c.Seeds.Stopped > 0
	})
	comparisons := make([]stats.Comparison, len(compared))
	p := make([]float64, len(compared))
	for i, c := range compared {
		comparisons[i] = stats.Compare(c.scores, c.Baseline.scores, c.rowRatio)
		p[i] = comparisons[i].P
	}
	holm := stats.Holm(p)
	for i, c := range compared {
		found := comparisons[i]
		row := append(s.ConfigCells(c), c.Baseline.ID, s.Spec.Metric, int64(found.Pairs))
		row = append(row, found.Difference.Mean, found.Difference.Low, found.Difference.High)
		emit(append(row, found.Corrected.Low, found.Corrected.High, found.P, holm[i]))
	}
}
