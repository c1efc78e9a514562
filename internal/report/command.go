package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// The report draws this many of a program's metrics by epoch.
const mostCurves = 6

// reported is what the report keeps of a program's own metrics.
type reported struct {
	// metrics starts with the one that ranks.
	metrics []string
	// curves has the leaders' values by metric, epoch and trial.
	curves map[*config]map[string]map[float64]map[string]float64
}

func commandParts(p *parts) {
	own := &reported{curves: map[*config]map[string]map[float64]map[string]float64{}}
	p.tables = append(p.tables, "epochs")
	p.load = func(r loader, _ context.Context, _ *ledger.Ledger, _ *study.Study) error { return own.load(r) }
	p.finding, p.overview, p.remarks = own.finding, own.table, commandRemarks
	plain := p.figures
	p.figures = func(s *section) []figure { return append(own.figures(s), plain(s)...) }
}

func (own *reported) load(r loader) error {
	reader, err := r.tables.Reader("epochs")
	if err != nil {
		return err
	}
	for _, column := range reader.Columns[table.Index(reader.Columns, "epoch")+1:] {
		own.metrics = append(own.metrics, column.Name)
	}
	ok := map[string]bool{}
	return cmp.Or(r.read("summary", r.leading, func(_ *section, c *config, row record) {
		for _, name := range own.metrics {
			maps.Copy(c.summary, row.numbers(name+"_mean", name+"_ci_low", name+"_ci_high"))
		}
		own.curves[c] = map[string]map[float64]map[string]float64{}
	}), r.read("trials", r.leading, func(_ *section, _ *config, row record) {
		ok[strings.Clone(row.text("trial_id"))] = row.text("status") == ledger.OK
	}), r.read("epochs", r.leading, func(_ *section, c *config, row record) {
		trial, epoch := strings.Clone(row.text("trial_id")), row.number("epoch")
		for _, name := range own.metrics[:min(mostCurves, len(own.metrics))] {
			if x := row.number(name); ok[trial] && !math.IsNaN(x) {
				inner(inner(own.curves[c], name), epoch)[trial] = x
			}
		}
	}))
}

// finding adds the test score, if the program gives one beside the validation score that ranks.
func (own *reported) finding(s *section) string {
	twin, text := strings.Replace(s.spec.Metric, "validation_", "test_", 1), s.leaderFinding()
	if score := s.configs[0].interval(twin); twin != s.spec.Metric && !math.IsNaN(score.Mean) {
		text += fmt.Sprintf(" Its %s, which took no part in the choice, is %s.", words(twin), number(score.Mean))
	}
	return text
}

func (own *reported) table(s *section) grid {
	g := grid{Head: []string{"best configuration", "metric", "mean", "95% interval"}, Caption: "Each metric's last value, over seeds."}
	for _, c := range s.leaders() {
		for _, name := range own.metrics {
			score := c.interval(name)
			g.Rows = append(g.Rows, []string{s.describe(c), name, precise(score.Mean), between(score)})
		}
	}
	return g
}

func (own *reported) figures(s *section) (figures []figure) {
	for i, name := range own.metrics {
		ch := &chart.Chart{X: chart.Axis{Label: "epoch", Whole: true}, Y: chart.Axis{Label: name}}
		for _, c := range s.leaders() {
			var points []chart.Point
			epochs := slices.Sorted(maps.Keys(own.curves[c][name]))
			for j, epoch := range epochs {
				if onCurve(j, len(epochs)) {
					points = append(points, point(epoch, stats.MeanInterval(slices.Sorted(maps.Values(own.curves[c][name][epoch])))))
				}
			}
			if len(points) > 1 {
				ch.Add(chart.Series{Label: s.method(c), Style: s.style(c).Bare(chart.Solid), Points: points})
			}
		}
		if !ch.Empty() {
			figures = append(figures, figure{ch, fmt.Sprintf("metric-%d-by-epoch", i+1), name + " by epoch", "The best configuration." + s.intervals("Bands")})
		}
	}
	return figures
}

func commandRemarks(s *section) []string {
	remarks := []string{fmt.Sprintf("the command is %q", s.spec.Command.Args)}
	if revision := s.spec.Command.Revision; revision != "" {
		remarks = append(remarks, "its revision is "+revision)
	}
	return remarks
}
