package view

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// Comparisons has each configuration's paired difference from its baseline.
var Comparisons = Table{Name: "comparisons", Columns: comparisonColumns, NewBuilder: afterRanking(comparisonRows).builder}

var baselineColumns = []table.Column{
	table.Text.Column("baseline_config_id", "The configuration that this one is compared with"),
	table.Text.Column("metric", "The metric that they are compared on"),
	table.Int.Column("seeds", "The number of seeds that both finished, which are the pairs of the test"),
}

func comparisonColumns(s *Scope) []table.Column {
	return slices.Concat(s.ConfigColumns(), baselineColumns, testColumns(s.Spec))
}

func comparisonRows(s *Scope, summaries []*Summary, emit Sink) {
	// Stopped configurations and the baselines themselves would only weaken Holm's correction.
	compared := slices.DeleteFunc(slices.Clone(summaries), func(c *Summary) bool {
		return c.Baseline == nil || c.Baseline == c || c.Seeds.Stopped > 0
	})
	comparisons := make([]stats.Comparison, len(compared))
	for i, c := range compared {
		comparisons[i] = Paired(s.Spec.Split, s.Info, s.Spec.Metric, c.heldOut, c.scores, c.Baseline.scores)
	}
	for i, test := range asFamily(comparisons) {
		c := compared[i]
		row := append(s.ConfigCells(c), c.Baseline.ID, s.Spec.Metric, int64(test.Pairs))
		emit(append(row, test.cells()...))
	}
}
