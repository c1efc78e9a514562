package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// digest is what is kept of a configuration until its data set has been read.
type digest struct {
	id                   string
	params               sweep.Config
	ok, diverged, failed int
	means                []stats.Interval // one for each summarised column
	metric               float64
	rank                 int
}

func (s *scope) summarised() []table.Column {
	var names []string
	for _, m := range s.study.Metrics {
		names = append(names, m.Name)
	}
	return study.WithTwins(table.Columns(table.Float, append(names, s.study.Summarised...)...), s.spec.Split)
}

// values returns a column over the trials that are ok and have it.
func (c *configuration) values(column string) (values []float64) {
	for _, e := range c.trials {
		if x, has := e.Result.Number(column); has && !math.IsNaN(x) && e.Result.Status() == ledger.OK {
			values = append(values, x)
		}
	}
	return values
}

func (s *scope) digest(c *configuration) *digest {
	d := &digest{id: c.id, params: c.params}
	for _, e := range c.trials {
		switch e.Result.Status() {
		case ledger.OK:
			d.ok++
		case ledger.Diverged:
			d.diverged++
		default:
			d.failed++
		}
	}
	for _, column := range s.summarised() {
		interval := stats.MeanInterval(c.values(column.Name))
		if d.means = append(d.means, interval); column.Name == s.spec.Metric {
			d.metric = interval.Mean
		}
	}
	return d
}

// rank orders by the metric, after putting configurations that diverge behind
// those that do not: a mean over the surviving seeds would flatter them.
func (s *scope) rank(digests []*digest) {
	lost := func(d *digest) float64 {
		if d.ok == 0 {
			return 1
		}
		return float64(d.diverged) / float64(d.ok+d.diverged)
	}
	order := slices.Clone(digests)
	slices.SortStableFunc(order, func(a, b *digest) int {
		better := cmp.Compare(b.metric, a.metric)
		if s.spec.Goal == sweep.Min {
			better = -better
		}
		return cmp.Or(cmp.Compare(lost(a), lost(b)), better)
	})
	for i, d := range order {
		d.rank = i + 1
	}
}

func summaryColumns(s *scope) []table.Column {
	columns := append(s.configColumns(), table.Columns(table.Int, "rank", "seeds_ok", "seeds_diverged", "seeds_failed")...)
	for _, c := range s.summarised() {
		columns = append(columns, table.Columns(table.Float, c.Name+"_mean", c.Name+"_ci_low", c.Name+"_ci_high")...)
	}
	return columns
}

func summaryRows(s *scope, digests []*digest, emit sink) {
	for _, d := range digests {
		row := append(s.configCells(d.id, d.params), int64(d.rank), int64(d.ok), int64(d.diverged), int64(d.failed))
		for _, m := range d.means {
			row = append(row, m.Mean, m.Low, m.High)
		}
		emit(row)
	}
}
