package analysis

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// digest is what is kept of a configuration until its data set has been read.
type digest struct {
	id                            string
	params                        sweep.Config
	ok, diverged, failed, stopped int
	stoppedAt                     float64          // +Inf unless a search stopped it
	means                         []stats.Interval // one for each summarised column
	metric                        float64
	rank                          int

	// scores and accuracies hold the metric and the test accuracy at each seed's
	// place, and NaN where its trial is not ok.
	scores, accuracies []float64
	// rowRatio is the number of rows that the metric scores over that of training rows,
	// or 0 where the seeds do not split one table.
	rowRatio float64
	timings  []timing
	baseline *digest
	// qualities has an entry for each explained trial and explainer.
	qualities []quality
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

func (s *scope) bySeed(c *configuration, column string) []float64 {
	values := slices.Repeat([]float64{math.NaN()}, len(s.spec.Seeds))
	for i, e := range c.trials {
		if x, has := e.Result.Number(column); has && e.Result.Status() == ledger.OK {
			values[c.places[i]] = x
		}
	}
	return values
}

// rowsOf names the column that counts the held-out rows behind a metric.
func rowsOf(metric string) string {
	if strings.HasPrefix(metric, "validation_") {
		return "validation_rows"
	}
	return "test_rows"
}

func (s *scope) digest(c *configuration) *digest {
	d := &digest{id: c.id, params: c.params, stoppedAt: math.Inf(1), scores: s.bySeed(c, s.spec.Metric)}
	if d.qualities = s.qualitiesOf(c); slices.Contains(s.study.Tables, "running_time") {
		d.accuracies, d.timings = s.bySeed(c, "test_accuracy"), timingsOf(c)
	}
	if ratio := stat.Mean(c.values(rowsOf(s.spec.Metric)), nil) / stat.Mean(c.values("train_rows"), nil); ratio > 0 {
		d.rowRatio = ratio
	}
	var early float64
	for _, e := range c.trials {
		switch e.Result.Status() {
		case ledger.OK:
			d.ok++
		case ledger.Diverged:
			d.diverged++
		case ledger.Stopped:
			score, _ := e.Result.Number(s.spec.Metric)
			d.stoppedAt, _ = e.Result.Number("stopped_at")
			d.stopped, early = d.stopped+1, early+score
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
	if d.stopped > 0 {
		d.metric = early / float64(d.stopped)
	}
	return d
}

// rank orders each problem's configurations by the metric, after putting those that
// diverge behind those that do not: a mean over the surviving seeds would flatter them.
// Those that a search stopped come behind those that went further.
func (s *scope) rank(digests []*digest) {
	lost := func(d *digest) float64 {
		if d.ok+d.stopped == 0 {
			return 1
		}
		bad := d.diverged
		if s.spec.Search != nil { // as the search itself has judged it
			bad += d.failed
		}
		return float64(bad) / float64(d.ok+d.stopped+bad)
	}
	order := slices.Clone(digests)
	slices.SortStableFunc(order, func(a, b *digest) int {
		better := cmp.Compare(b.metric, a.metric)
		if s.spec.Goal == sweep.Min {
			better = -better
		}
		return cmp.Or(cmp.Compare(lost(a), lost(b)), cmp.Compare(b.stoppedAt, a.stoppedAt), better)
	})
	byProblem := map[string][]*digest{}
	for _, d := range order {
		problem := s.spec.Problem(d.params)
		byProblem[problem] = append(byProblem[problem], d)
		d.rank = len(byProblem[problem])
	}
	for _, ranked := range byProblem {
		s.findBaselines(ranked)
	}
}
