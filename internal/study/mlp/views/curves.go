package views

import (
	"context"
	"math"
	"strings"

	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// curveColumns are the columns of the epochs table that are drawn.
var curveColumns = []string{"test_accuracy", "validation_accuracy", "test_rmse", "validation_rmse", "test_loss", "validation_loss", "train_loss"}

// elapsed names the series of the time so far, with PCA.
const elapsed = "seconds"

// curves follows the leaders' trials that are ok, epoch by epoch.
type curves struct {
	epochs     series
	unfrozenAt map[*report.Config]*view.Mean
	// majority is the accuracy of always answering the commonest class.
	majority map[*report.Section]*view.Mean
	// hardware is what a trial must have run on for its times to count.
	hardware map[*report.Section]string
}

func readCurves(ctx context.Context, r *report.Reader, hardware map[*report.Section]string) (*curves, error) {
	k := &curves{
		epochs:     series{},
		unfrozenAt: map[*report.Config]*view.Mean{},
		majority:   map[*report.Section]*view.Mean{},
		hardware:   hardware,
	}
	pcaSeconds, err := k.readTrials(ctx, r)
	if err != nil {
		return nil, err
	}
	return k, r.EachOf(ctx, view.Epochs.Name, r.Leaders(), func(c *report.Config, row table.Record) {
		pca, ok := pcaSeconds[trialKey{c, row.Text("trial_id")}]
		if !ok {
			return
		}
		step := row.Int("epoch") - 1
		k.epochs.add(c, elapsed, step, pca+row.Number("train_seconds"))
		for _, column := range curveColumns {
			k.epochs.add(c, column, step, row.Number(column))
		}
	})
}

// trialKey includes the configuration, since data sets with the same content share trial ids.
type trialKey struct {
	config *report.Config
	id     string
}

// readTrials returns the PCA time of each leader's trial that is ok, which is NaN on other hardware.
func (k *curves) readTrials(ctx context.Context, r *report.Reader) (map[trialKey]float64, error) {
	for _, s := range r.Sections {
		k.majority[s] = &view.Mean{}
	}
	for _, c := range r.Leaders() {
		k.unfrozenAt[c] = &view.Mean{}
	}
	pcaSeconds := map[trialKey]float64{}
	return pcaSeconds, r.Each(ctx, view.Trials.Name, func(c *report.Config, row table.Record) {
		if !report.IsOK(row) {
			return
		}
		k.majority[c.Section].Add(row.Number("test_majority_rate"))
		unfrozenAt, isLeader := k.unfrozenAt[c]
		if !isLeader {
			return
		}
		unfrozenAt.Add(row.Number("unfrozen_at"))
		seconds := math.NaN()
		if row.Text("hardware") == k.hardware[c.Section] {
			seconds = row.Number("pca_seconds")
		}
		pcaSeconds[trialKey{c, strings.Clone(row.Text("trial_id"))}] = seconds
	})
}

func (k *curves) curve(c *report.Config, column string) chart.Series {
	epochs := k.epochs.of(c, column)
	points := report.MeanCurve(len(epochs), func(i int) (float64, []float64) { return float64(i + 1), epochs[i] })
	return c.Curve(points)
}

func (k *curves) figures(s *report.Section) (figures []report.Figure) {
	for _, column := range curveColumns {
		ch := &chart.Chart{X: chart.Axis{Label: "epoch", Whole: true}, Y: scoreAxis(s, column)}
		ch.Y.Log = !strings.HasSuffix(column, "accuracy")
		if regresses(s) && column != "train_loss" && strings.HasSuffix(column, "loss") { // the square of the RMSE
			continue
		}
		for _, c := range s.Leaders {
			ch.Add(k.curve(c, column))
		}
		if ch.Empty() {
			continue
		}
		k.markUnfreezing(ch, s)
		if column == "test_accuracy" {
			ch.Horizontal(k.majority[s].Value(), chart.Plain(chart.Dashed))
			ch.Legend("majority class", chart.Plain(chart.Dashed))
		}
		figures = append(figures, report.Figure{
			Chart:   ch,
			Name:    report.FileWord(column) + "-by-epoch",
			Title:   report.Capital(report.Words(column)) + " by epoch",
			Topic:   report.TopicCurves,
			Caption: strings.TrimSpace(report.IntervalsNote(s, "Bands") + report.LeadersNote(s)),
		})
	}
	return figures
}

func (k *curves) timeFigure(s *report.Section) []report.Figure {
	ch := &chart.Chart{X: chart.Axis{Label: "epoch", Whole: true}, Y: report.TimeAxis("time so far")}
	for _, c := range s.Leaders {
		ch.Add(k.curve(c, elapsed))
	}
	k.markUnfreezing(ch, s)
	return []report.Figure{{
		Chart: ch, Name: "time-by-epoch", Title: "Running time by epoch", Topic: report.TopicTime,
		Caption: startWords(s) + " and training, without scoring." + unchargedNote(s) + report.LeadersNote(s) + hardwareNote(k.hardware[s]),
	}}
}

// markUnfreezing uses a method's colour only if no other method unfreezes at the same epoch.
func (k *curves) markUnfreezing(ch *chart.Chart, s *report.Section) {
	methodsAt := map[float64]int{}
	for _, c := range s.Leaders {
		methodsAt[k.unfrozenAt[c].Value()]++
	}
	for _, c := range s.Leaders {
		epoch := k.unfrozenAt[c].Value()
		style := c.Style().Bare(chart.Dotted)
		if methodsAt[epoch] > 1 {
			style = chart.Plain(chart.Dotted)
		}
		if epoch > 0 {
			ch.Vertical(epoch, style)
			ch.Legend("first layer unfrozen", chart.Plain(chart.Dotted))
		}
	}
}
