package views

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// times is what the report keeps of the table running_time.
type times struct {
	// hardware is what most of a section's trials ran on. Only times on that are shown.
	hardware map[*report.Section]string
	rows     map[*report.Config]meanTimes
}

// meanTimes is a row of the table, in seconds.
type meanTimes struct {
	seeds, seedsReached                                int
	pca, frozenEpoch, unfrozenEpoch, total, toBaseline float64
}

func readTimes(ctx context.Context, r *report.Reader) (*times, error) {
	hardware, err := commonestHardware(ctx, r)
	if err != nil {
		return nil, err
	}
	t := &times{hardware: hardware, rows: map[*report.Config]meanTimes{}}
	return t, r.Each(ctx, runningTimeTable.Name, func(c *report.Config, row table.Record) {
		// Rows with the same hardware may still differ in that of their PCA. The largest is kept.
		if row.Text("hardware") != hardware[c.Section] || row.Int("seeds") <= t.rows[c].seeds {
			return
		}
		t.rows[c] = meanTimes{
			seeds:         row.Int("seeds"),
			seedsReached:  row.Int("seeds_reached"),
			pca:           row.Number("pca_seconds"),
			frozenEpoch:   row.Number("frozen_epoch_seconds"),
			unfrozenEpoch: row.Number("unfrozen_epoch_seconds"),
			total:         row.Number("total_seconds"),
			toBaseline:    row.Number("seconds_to_baseline"),
		}
	})
}

func commonestHardware(ctx context.Context, r *report.Reader) (map[*report.Section]string, error) {
	trials := map[*report.Section]map[string]int{}
	err := r.Each(ctx, runningTimeTable.Name, func(c *report.Config, row table.Record) {
		if trials[c.Section] == nil {
			trials[c.Section] = map[string]int{}
		}
		trials[c.Section][strings.Clone(row.Text("hardware"))] += row.Int("seeds")
	})
	commonest := map[*report.Section]string{}
	for s, counts := range trials {
		names := slices.Sorted(maps.Keys(counts)) // so that a tie always ends alike
		commonest[s] = slices.MaxFunc(names, func(a, b string) int { return counts[a] - counts[b] })
	}
	return commonest, err
}

func (t *times) of(c *report.Config) meanTimes {
	if row, ok := t.rows[c]; ok {
		return row
	}
	nan := math.NaN()
	return meanTimes{pca: nan, frozenEpoch: nan, unfrozenEpoch: nan, total: nan, toBaseline: nan}
}

func (t *times) total(c *report.Config) float64 { return t.of(c).total }

func hardwareNote(hardware string) string { return " Timed on " + hardware + "." }

// unchargedNote says whose r came from a decomposition that its time leaves out.
func unchargedNote(s *report.Section) (text string) {
	for _, name := range s.Methods {
		if !slices.Contains(s.Spec.Axis(mlp.Method).Values, name) {
			continue
		}
		switch method := mlp.TraitsOf(name); {
		case !method.UsesPCA():
			text += " " + name + " borrows r from the full PCA, and is charged for none."
		case method.OnSubset && slices.Contains(s.Spec.Axis(mlp.RankFrom).Values, "full"):
			text += " " + name + " is charged for its subset's PCA only; with rank_from: full, it borrows r from the full one."
		}
	}
	return text
}

// table lists each method's best configuration, with what it costs.
func (t *times) table(s *report.Section) report.Grid {
	g := report.Grid{
		Head: []string{"best configuration", "PCA (ms)", "frozen epoch (ms)", "unfrozen epoch (ms)", "total (ms)", "to baseline (ms)", "seeds that got there"},
		Caption: "Means over seeds, on " + t.hardware[s] + ". " +
			"“To baseline” is the time to come within one point of the baseline's final test accuracy." + unchargedNote(s),
	}
	ms := func(seconds float64) string { return report.Number(1000 * seconds) }
	for _, c := range s.Leaders {
		m := t.of(c)
		reached := fmt.Sprintf("%d of %d", m.seedsReached, m.seeds)
		g.Rows = append(g.Rows, []string{c.Describe(), ms(m.pca), ms(m.frozenEpoch), ms(m.unfrozenEpoch), ms(m.total), ms(m.toBaseline), reached})
	}
	return g
}

func (t *times) subsetFigure(s *report.Section) []report.Figure {
	subset := s.Axes.Varying(mlp.Subset)
	if subset == nil {
		return nil
	}
	ch := &chart.Chart{X: subset.ChartAxis(), Y: chart.Axis{Label: "PCA time (milliseconds)", Zero: true}}
	report.DrawAlong(ch, s, subset, func(c *report.Config) chart.Point { return chart.At(subset.Position(c), 1000*t.of(c).pca) })

	full := s.Configs.Where(func(c *report.Config) bool { return !subset.AppliesTo(c) && t.of(c).pca > 0 }).Best()
	if full != nil && !ch.Empty() {
		ch.Horizontal(1000*t.of(full).pca, chart.Plain(chart.Dashed))
		ch.Legend("all training rows", chart.Plain(chart.Dashed))
	}
	return []report.Figure{{
		Chart: ch, Name: "pca-time-by-subset", Title: "PCA time against subset",
		Caption: "A subset of fewer than r + 1 rows is grown to that." + report.HeldNote(s, subset) + hardwareNote(t.hardware[s]),
	}}
}

func (t *times) paretoFigure(s *report.Section) []report.Figure {
	at := func(c *report.Config) chart.Point { return chart.At(t.total(c), c.Mean(s.Spec.Metric)) }
	timed := s.Configs.Where(func(c *report.Config) bool { return !math.IsNaN(at(c).X+at(c).Y) && c.Seeds.Diverged == 0 })
	if len(timed) < 2 {
		return nil
	}
	slices.SortFunc(timed, func(a, b *report.Config) int {
		return cmp.Or(cmp.Compare(at(a).X, at(b).X), view.CompareScores(s.Spec.Goal, at(a).Y, at(b).Y))
	})

	// The front is a staircase, with a step at each configuration that beats all faster ones.
	shown, sampleNote := s.Configs.Sample(600)
	var front []chart.Point
	for _, c := range timed {
		if len(front) > 0 {
			best := front[len(front)-1].Y
			if view.CompareScores(s.Spec.Goal, at(c).Y, best) >= 0 {
				continue
			}
			front = append(front, chart.At(at(c).X, best))
		}
		front = append(front, at(c))
		if !slices.Contains(shown, c) {
			shown = append(shown, c)
		}
	}
	slowest := timed[len(timed)-1]
	front = append(front, chart.At(at(slowest).X, front[len(front)-1].Y))

	ch := &chart.Chart{X: chart.Axis{Label: "PCA and training (seconds per trial)", Log: true}, Y: chart.Axis{Label: s.MetricLabel}}
	for _, leader := range s.Leaders {
		marks := chart.Series{Label: leader.Method, Style: leader.Style().Marks()}
		for _, c := range shown.OfMethod(leader.Method) {
			marks.Points = append(marks.Points, at(c))
		}
		ch.Add(marks)
	}
	ch.Add(chart.Series{Label: "Pareto front", Style: chart.Plain(chart.Dashed), Points: front})
	return []report.Figure{{
		Chart: ch, Name: "pareto-front", Title: report.Capital(report.Words(s.Spec.Metric)) + " against time",
		Caption: "A mark for each configuration. Nothing is both faster and better than those on the front." + sampleNote + hardwareNote(t.hardware[s]),
	}}
}
