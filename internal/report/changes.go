package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// earlier is what the run before says of one data set.
type earlier struct {
	run, hash string
	// scores holds the metric by configuration and seed.
	scores map[*config]map[any]float64
}

// changes reads the run before this one, if the sweep has one.
func (r loader) changes(ctx context.Context, l *ledger.Ledger, s *study.Study) error {
	before, err := l.Before(ctx, r.run.Run, func(other *ledger.Run) bool { return other.Spec.Study == r.run.Spec.Study })
	if before == nil || err != nil {
		return err
	}
	for i, d := range before.Spec.Datasets {
		info, err := l.Info(ctx, before, i)
		if err != nil {
			return err
		} else if section := r.byName[d.Name]; section != nil && info != nil {
			section.earlier = &earlier{before.ID, info.Data.Hash, map[*config]map[any]float64{}}
		}
	}
	tables, err := analysis.Open(ctx, l, before, s, "trials")
	if err != nil {
		return err
	}
	defer tables.Close()
	r.Report = &Report{run: r.run, tables: tables}
	return r.read("trials", r.leading, func(s *section, c *config, row record) {
		if score := row.number(testedMetric(s.spec)); s.earlier != nil && !math.IsNaN(score) && row.text("status") == ledger.OK {
			inner(s.earlier.scores, c)[row.cell("seed")] = score
		}
	})
}

// changeTable sets each method's best configuration beside what it scored in the run before.
func (s *section) changeTable() (g grid) {
	if s.earlier == nil || s.spec.HasProblems() {
		return g
	}
	metric := testedMetric(s.spec)
	g.Head = []string{"best configuration", words(metric) + " before", "95% interval", "seeds", "now", "95% interval", "seeds", "change on shared seeds", "corrected interval"}
	for _, c := range s.leaders() {
		var all []float64
		shared := slices.Repeat([]float64{math.NaN()}, len(s.spec.Seeds))
		for _, score := range s.earlier.scores[c] {
			all = append(all, score)
		}
		for place, seed := range s.spec.Seeds {
			if score, ok := s.earlier.scores[c][seed]; ok {
				shared[place] = score
			}
		}
		slices.Sort(all) // the same sum on every run
		before, now, change := stats.MeanInterval(all), c.interval(metric), stats.Compare(c.tested, shared, s.overlap())
		g.Rows = append(g.Rows, []string{
			s.describe(c), precise(before.Mean), between(before), fmt.Sprint(len(all)), precise(now.Mean), between(now), seeds(c),
			number(change.Difference.Mean), between(change.Corrected),
		})
	}
	g.Caption = "Compared with run " + s.earlier.run + ". The data is unchanged, so only new seeds or settings can move a mean."
	if s.earlier.hash != s.info.Data.Hash {
		g.Caption = "Compared with run " + s.earlier.run + ". The data has changed since, so every trial was trained again."
	} else if s.spec.Command != nil {
		g.Caption = "Compared with run " + s.earlier.run + ". The data is unchanged; the program may not be."
	}
	return g
}
