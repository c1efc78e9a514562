package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

const (
	// The palette has six colours, and more bands would hide each other.
	mostCurves = 6
	// A longer curve is thinned, so that a browser never gets all the epochs.
	mostEpochs = 200
)

// curve is some seeds of one configuration.
type curve struct {
	label   string
	results []*trial.Result
}

// curveOf leaves out the trials that are in no mean. Those that a search stopped count only where none went further.
func curveOf(label string, c *view.Config) curve {
	k := curve{label: label}
	for _, t := range c.Trials {
		if t.OK() || c.Seeds.OK == 0 && t.Result.Is(trial.Stopped) {
			k.results = append(k.results, t.Result)
		}
	}
	return k
}

// points returns a metric's mean over seeds by epoch. If a program reports an epoch twice, the later value holds.
func (k curve) points(metric string) (points []chart.Point) {
	seeds := make([]map[float64]float64, len(k.results))
	epochs := map[float64]float64{}
	for i, result := range k.results {
		seeds[i] = map[float64]float64{}
		for row, value := range result.Epochs[metric] {
			if finite(value) != nil {
				seeds[i][result.EpochAt(row)] = value
			}
		}
		maps.Copy(epochs, seeds[i])
	}
	for _, epoch := range evenly(slices.Sorted(maps.Keys(epochs)), mostEpochs) {
		var values []float64
		for _, seed := range seeds {
			if value, has := seed[epoch]; has {
				values = append(values, value)
			}
		}
		points = append(points, report.Point(epoch, stats.MeanInterval(values)))
	}
	return points
}

// Lines differ in dashes as well as in colour.
var curveLines = []chart.Line{chart.Solid, chart.Dashed, chart.DashDotted, chart.Dotted}

func curveFigure(metric, caption string, curves ...curve) report.Figure {
	ch := &chart.Chart{X: chart.Axis{Label: "epoch", Whole: true}, Y: report.MetricAxis(report.Words(metric), metric)}
	for i, k := range curves {
		style := chart.Numbered(i).Bare(curveLines[i%len(curveLines)])
		ch.Add(chart.Series{Label: k.label, Style: style, Points: k.points(metric)})
	}
	return report.Figure{Chart: ch, Name: metric + "-by-epoch", Title: report.Words(metric) + " by epoch", Caption: caption, Topic: report.TopicCurves}
}

const bandsCaption = "Means over seeds; bands are 95% intervals."

type curvesRequest struct {
	Selecting
	Metrics []string `query:"metric,explode" doc:"By default, the first two that the run's contents list"`
}

func (s *Server) curves(ctx context.Context, o *openRun, in *curvesRequest) ([]figure, error) {
	chosen, err := o.choose(ctx, in.Selecting)
	if err != nil {
		return nil, err
	}
	metrics := in.Metrics
	if len(metrics) == 0 {
		all, err := o.curveMetrics(ctx)
		if len(all) == 0 {
			return nil, err
		}
		metrics = page(all, 0, 2)
	}

	first := page(chosen.chosen, 0, mostCurves)
	ranks := map[string]int{}
	record := table.NewRecord(chosen.columns)
	for _, record.Row = range first {
		ranks[record.Text("config_id")] = record.Int("rank")
	}
	var configs []*view.Config
	err = o.Configs(ctx, chosen.idsOf(first), func(_ *view.Scope, c *view.Config) { configs = append(configs, c) })
	slices.SortStableFunc(configs, func(a, b *view.Config) int { return cmp.Compare(ranks[a.ID], ranks[b.ID]) })
	var curves []curve
	for _, c := range configs {
		curves = append(curves, curveOf(fmt.Sprintf("%d. %s", ranks[c.ID], view.Describe(chosen.spec, c.Params)), c))
	}

	caption := bandsCaption
	if len(chosen.chosen) > len(first) {
		caption += fmt.Sprintf(" These are the first %d of %d selected configurations.", len(first), len(chosen.chosen))
	}
	var figures []report.Figure
	for _, metric := range metrics {
		figures = append(figures, curveFigure(metric, caption, curves...))
	}
	return figuresOf(figures...), err
}
