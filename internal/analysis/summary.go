package analysis

import "github.com/pcsweep/pcsweep/internal/table"

func (s *scope) summarised() []table.Column {
	var names []string
	for _, m := range s.study.Metrics {
		names = append(names, m.Name)
	}
	return s.withTwins(table.Columns(table.Float, append(names, s.study.Summarised...)...))
}

func summaryColumns(s *scope) []table.Column {
	columns := append(s.configColumns(), table.Columns(table.Int, "rank", "seeds_ok", "seeds_diverged", "seeds_failed", "seeds_stopped")...)
	for _, c := range s.summarised() {
		columns = append(columns, table.Columns(table.Float, c.Name+"_mean", c.Name+"_ci_low", c.Name+"_ci_high")...)
	}
	return columns
}

func summaryRows(s *scope, digests []*digest, emit sink) {
	for _, d := range digests {
		row := append(s.configCells(d.id, d.params), int64(d.rank), int64(d.ok), int64(d.diverged), int64(d.failed), int64(d.stopped))
		for _, m := range d.means {
			row = append(row, m.Mean, m.Low, m.High)
		}
		emit(row)
	}
}
