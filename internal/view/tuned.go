package view

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/table"
)

// TunedMethods has a row for each method and problem of a sweep with `tune`. A row's
// config_id and tuned parameters are those that most seeds chose.
var TunedMethods = Table{
	Name: "tuned", Columns: tunedColumns, NewBuilder: afterRanking(tunedRows).builder,
	WhenEmpty: "it needs `tune` in the sweep file, as in `tune: [learning_rate]`",
}

func tunedColumns(s *Scope) []table.Column {
	spec := s.Spec
	columns := append(s.ConfigColumns(),
		table.Int.Column("rank", "The method's place within its problem, by the mean on test rows"),
		table.Int.Column("seeds_ok", "The number of seeds that had a candidate to choose"),
		table.Int.Column(spec.FreeColumn("candidates"), "The number of configurations that each seed chose among"),
		table.Text.Column(spec.FreeColumn("chosen"), "What the seeds chose, as in `learning_rate 0.01 (5); learning_rate 0.1 (3)`"),
	)
	for _, metric := range slices.Compact([]string{spec.Metric, spec.TestedMetric()}) {
		columns = append(columns, intervalColumns(metric, "the seeds' choices")...)
	}
	return slices.Concat(columns, baselineColumns, testColumns(spec))
}

func tunedRows(s *Scope, summaries []*Summary, emit Sink) {
	if s.Spec.Tune == nil || len(summaries) == 0 {
		return
	}
	metric := s.Spec.TestedMetric()
	ratio := RowRatio(s.Spec.Split, s.Info, metric, meanHeldOut(summaries))
	for _, m := range slices.Concat(Tune(s.Spec, contendersOf(summaries), ratio)...) {
		usual := m.Choices[0]
		row := s.ConfigCells(&Summary{ID: usual.ID, Params: usual.Params})
		row = append(row, int64(m.Rank), int64(m.Seeds.OK), int64(len(m.Choices)), m.DescribeChoices(s.Spec))
		for _, scores := range [][]float64{m.Validation, m.Tested} {
			mean := meanOver(scores)
			row = append(row, mean.Mean, mean.Low, mean.High)
		}
		if m.Compared() {
			row = append(row, m.Baseline.Choices[0].ID, metric, int64(m.Test.Pairs))
			row = append(row, m.Test.cells()...)
		} else {
			row = append(row, nil, metric, nil)
			row = append(row, make(table.Row, len(Test{}.cells()))...)
		}
		emit(row)
	}
}

// meanHeldOut is over all the trials that are ok.
func meanHeldOut(summaries []*Summary) HeldOut {
	var sum HeldOut
	var trials float64
	for _, c := range summaries {
		if c.heldOut.Test > 0 {
			weight := float64(c.Seeds.OK)
			sum.Test += weight * c.heldOut.Test
			sum.Validation += weight * c.heldOut.Validation
			trials += weight
		}
	}
	if trials == 0 {
		return HeldOut{}
	}
	return HeldOut{Test: sum.Test / trials, Validation: sum.Validation / trials}
}
