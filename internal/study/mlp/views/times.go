package views

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/table"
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
		case method.Linear:
			text += " " + name + " needs no PCA."
		case method.Start == mlp.SparsePCA:
			text += " " + name + " is charged for the PCA and for making it sparse."
		case method.Start != "":
			text += " " + name + " is charged for its " + string(method.Start) + ", and not for the PCA that it borrows r from."
		case !method.UsesPCA():
			text += " " + name + " borrows r from the full PCA, and is charged for none."
		case method.OnSubset && slices.Contains(s.Spec.Axis(mlp.RankFrom).Values, "full"):
			text += " " + name + " is charged for its subset's PCA only; with rank_from: full, it borrows r from the full one."
		}
	}
	return text
}

// startWords names what is fitted before training.
func startWords(s *report.Section) string {
	hasOwnStart := func(c *report.Config) bool { return mlp.TraitsOf(c.Method).Start != "" }
	if slices.ContainsFunc(s.Leaders, hasOwnStart) {
		return "PCA or other start"
	}
	return "PCA"
}

// table lists each method's best configuration, with what it costs.
func (t *times) table(s *report.Section) report.Grid {
	g := report.Grid{
		Head: []string{"best configuration", startWords(s), "frozen epoch", "unfrozen epoch", "total", "to baseline", "seeds that got there"},
		Caption: "Means over seeds, on " + t.hardware[s] + ". " +
			"“To baseline” is the time to come within " + targetOf(s.Info).words + "." + unchargedNote(s),
	}
	for _, c := range s.Leaders {
		m := t.of(c)
		row := []string{c.Describe()}
		for _, seconds := range []float64{m.pca, m.frozenEpoch, m.unfrozenEpoch, m.total, m.toBaseline} {
			row = append(row, report.Time(seconds))
		}
		row = append(row, fmt.Sprintf("%d of %d", m.seedsReached, m.seeds))
		g.Rows = append(g.Rows, row)
	}
	return g
}

func (t *times) subsetFigure(s *report.Section) []report.Figure {
	subset := s.Axes.Varying(mlp.Subset)
	if subset == nil {
		return nil
	}
	ch := &chart.Chart{X: subset.ChartAxis(), Y: report.TimeAxis("PCA time")}
	slice := report.SliceOf(s, subset)
	slice.Draw(ch, func(c *report.Config) chart.Point { return c.At(subset.Position(c), t.of(c).pca) })

	full := s.Configs.Where(func(c *report.Config) bool { return !subset.AppliesTo(c) && t.of(c).pca > 0 }).Best()
	if full != nil && !ch.Empty() {
		ch.Horizontal(t.of(full).pca, chart.Plain(chart.Dashed))
		ch.Legend("all training rows", chart.Plain(chart.Dashed))
	}
	return []report.Figure{{
		Chart: ch, Name: "pca-time-by-subset", Title: "PCA time against subset", Topic: report.TopicTime,
		Caption: "A subset of fewer than r + 1 rows is grown to that." + slice.Note + hardwareNote(t.hardware[s]),
	}}
}

func (t *times) measure(s *report.Section) report.Measure {
	return report.TimeMeasure(startWords(s)+" and training, per trial", t.total, hardwareNote(t.hardware[s]))
}
