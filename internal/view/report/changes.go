package report

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// previousRun is what the run before says of one data set.
type previousRun struct {
	id, dataHash string
	// scores holds the tested metric of today's leaders, by seed.
	scores map[*Config]map[int64]float64
}

// readPreviousRun reads the run before this one, if the sweep has one.
func readPreviousRun(ctx context.Context, r *Reader) error {
	source, err := r.Source().Before(ctx)
	if source == nil || err != nil {
		return err
	}
	for i, d := range source.Run.Spec.Datasets {
		info, err := source.Info(ctx, i)
		if err != nil {
			return err
		}
		s := r.section(d.Name)
		if s == nil || info == nil {
			continue
		}
		s.previous = &previousRun{id: source.Run.ID, dataHash: info.Data.Hash, scores: map[*Config]map[int64]float64{}}
		for _, c := range s.Leaders {
			s.previous.scores[c] = map[int64]float64{}
		}
	}

	tables, err := view.Open(ctx, source, view.Trials.Name)
	if err != nil {
		return err
	}
	defer tables.Close()
	before := &Reader{source: source, tables: tables, configs: r.configs}
	return before.EachOf(ctx, view.Trials.Name, r.Leaders(), func(c *Config, row table.Record) {
		s := c.Section
		score := row.Number(s.TestedMetric)
		if s.previous != nil && IsOK(row) && !math.IsNaN(score) {
			s.previous.scores[c][row.Cell("seed").(int64)] = score
		}
	})
}

// changeTable sets each method's best configuration beside what it scored in the run before.
func changeTable(s *Section, content Content) Grid {
	if s.previous == nil || s.Spec.HasProblems() {
		return Grid{}
	}
	g := Grid{Head: []string{
		"best configuration",
		Words(s.TestedMetric) + " before", "95% interval", "seeds",
		"now", "95% interval", "seeds",
		"change on shared seeds", "corrected interval",
	}}
	for _, c := range s.Leaders {
		scores := s.previous.scores[c]
		shared := view.NaNs(len(s.Spec.Seeds))
		for i, seed := range s.Spec.Seeds {
			if score, ok := scores[seed]; ok {
				shared[i] = score
			}
		}
		metric := s.TestedMetric
		before := stats.MeanInterval(slices.Sorted(maps.Values(scores))) // sorted, for the same sum every time
		before = view.Bounded(metric, before)
		now := c.Interval(metric)
		change := stats.Compare(c.testedScores, shared, s.rowRatio(metric))
		g.Rows = append(g.Rows, []string{
			c.Describe(),
			Score(metric, before.Mean), ScoreLimits(metric, before), strconv.Itoa(len(scores)),
			Score(metric, now.Mean), ScoreLimits(metric, now), describeSeeds(c.Seeds),
			Amount(metric, change.Difference.Mean), ScoreLimits(metric, c.boundedDifference(metric, change.Corrected)),
		})
	}
	g.Caption = "Compared with run " + s.previous.id + ". "
	if s.previous.dataHash == s.Info.Data.Hash {
		g.Caption += content.SameData()
	} else {
		g.Caption += "The data has changed since, so every trial was trained again."
	}
	return g
}
