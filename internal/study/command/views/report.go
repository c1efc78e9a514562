package views

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// The report draws this many of a program's metrics by epoch.
const mostCurves = 6

// content is what the report keeps of a program's own metrics.
type content struct {
	report.Plain
	// metrics starts with the one that ranks.
	metrics []string
	curves  map[curveKey]curve
	times   times
}

type curveKey struct {
	leader *report.Config
	metric string
}

// curve has a metric's values by epoch and trial id. If a program reports an epoch twice, the later value holds.
type curve map[float64]map[string]float64

func (k curve) set(epoch float64, trialID string, value float64) {
	if k[epoch] == nil {
		k[epoch] = map[string]float64{}
	}
	k[epoch][strings.Clone(trialID)] = value
}

func (k curve) points() []chart.Point {
	epochs := slices.Sorted(maps.Keys(k))
	return report.MeanCurve(len(epochs), func(i int) (float64, []float64) {
		return epochs[i], slices.Sorted(maps.Values(k[epochs[i]])) // sorted, for the same sum every time
	})
}

func load(ctx context.Context, r *report.Reader) (report.Content, error) {
	columns, err := r.Columns(ctx, view.Epochs.Name)
	if err != nil {
		return nil, err
	}
	c := &content{curves: map[curveKey]curve{}}
	for _, column := range columns[table.Index(columns, "epoch")+1:] {
		c.metrics = append(c.metrics, column.Name)
	}
	err = r.EachOf(ctx, view.Summaries.Name, r.Leaders(), func(leader *report.Config, row table.Record) {
		leader.ReadMeans(row, c.metrics...)
	})
	if err != nil {
		return nil, err
	}
	c.times, err = readTimes(ctx, r)
	if err != nil {
		return nil, err
	}
	return c, c.readCurves(ctx, r)
}

func (c *content) drawnMetrics() []string { return c.metrics[:min(mostCurves, len(c.metrics))] }

func (c *content) readCurves(ctx context.Context, r *report.Reader) error {
	leaders := r.Leaders()
	ok := map[string]bool{}
	err := r.EachOf(ctx, view.Trials.Name, leaders, func(_ *report.Config, row table.Record) {
		ok[strings.Clone(row.Text("trial_id"))] = report.IsOK(row)
	})
	if err != nil {
		return err
	}
	return r.EachOf(ctx, view.Epochs.Name, leaders, func(leader *report.Config, row table.Record) {
		id := row.Text("trial_id")
		for _, metric := range c.drawnMetrics() {
			value := row.Number(metric)
			if !ok[id] || math.IsNaN(value) {
				continue
			}
			key := curveKey{leader, metric}
			if c.curves[key] == nil {
				c.curves[key] = curve{}
			}
			c.curves[key].set(row.Number("epoch"), id, value)
		}
	})
}

// Finding adds the test score, if the program gives one beside the validation score that ranks.
func (c *content) Finding(s *report.Section) string {
	text := c.Plain.Finding(s)
	tested := sweep.TestTwin(s.Spec.Metric)
	score := s.Configs[0].Mean(tested)
	if !math.IsNaN(score) {
		text += fmt.Sprintf(" Its %s, which took no part in the choice, is %s.", report.Words(tested), report.Number(score))
	}
	return text
}

func (*content) Remarks(s *report.Section) []string {
	remarks := []string{fmt.Sprintf("the command is %q", s.Spec.Command.Args)}
	if function := s.Spec.Command.Function; function != "" {
		remarks[0] = "the function is " + function
	}
	if revision := s.Spec.Command.Revision; revision != "" {
		remarks = append(remarks, "its revision is "+revision)
	}
	return remarks
}

func (*content) SameData() string { return "The data is unchanged; the program may not be." }

func (c *content) Overview(s *report.Section) report.Grid {
	g := report.Grid{Head: []string{"best configuration", "metric", "mean", "95% interval"}, Caption: "Each metric's last value, over seeds."}
	if s.Spec.Reduce == sweep.BestEpoch {
		g.Caption = "Each metric's value at a trial's best epoch, over seeds."
	}
	for _, leader := range s.Leaders {
		for _, metric := range c.metrics {
			score := leader.Interval(metric)
			g.Rows = append(g.Rows, []string{leader.Describe(), metric, report.Score(metric, score.Mean), report.ScoreLimits(metric, score)})
		}
	}
	if len(s.Leaders) == 1 { // whose name may be long, and heads the page
		g.Head = g.Head[1:]
		for i, row := range g.Rows {
			g.Rows[i] = row[1:]
		}
	}
	return g
}

func (c *content) Columns() (before, after []report.Column) {
	return nil, []report.Column{report.TimeColumn("time", c.times.of)}
}

func (c *content) Measures(s *report.Section) []report.Measure {
	return []report.Measure{c.times.measure(s)}
}

func (c *content) Figures(s *report.Section) (figures []report.Figure) {
	for i, metric := range c.drawnMetrics() {
		ch := &chart.Chart{X: chart.Axis{Label: "epoch", Whole: true}, Y: report.MetricAxis(metric, metric)}
		for _, leader := range s.Leaders {
			points := c.curves[curveKey{leader, metric}].points()
			if len(points) > 1 {
				ch.Add(leader.Curve(points))
			}
		}
		figures = append(figures, report.Figure{
			Chart:   ch,
			Name:    fmt.Sprintf("metric-%d-by-epoch", i+1),
			Title:   metric + " by epoch",
			Topic:   report.TopicCurves,
			Caption: "The best configuration." + report.IntervalsNote(s, "Bands"),
		})
	}
	return slices.Concat(
		figures,
		c.Plain.Figures(s),
		report.MeasureFigures(s, s.Swept, c.Measures(s)),
		report.MetricAgainstTime(s, c.times.measure(s)),
	)
}
