package views

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pcsweep/pcsweep/internal/study/mlp/views/explanations"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// shareAxis shows a quantity that lies between 0 and 1.
func shareAxis(label string) chart.Axis {
	return chart.Axis{Label: label, Possible: func(float64) (least, most float64) { return 0, 1 }}
}

func (p predictions) rocFigure(s *report.Section) report.Figure {
	classes := s.Info.ClassNames
	ch := &chart.Chart{X: shareAxis("false positive rate"), Y: shareAxis("true positive rate")}
	for _, c := range s.Leaders {
		ch.Add(c.Curve(meanROC(p[c], len(classes))))
	}
	if !ch.Empty() {
		addDiagonal(ch, "chance", 0, 1)
	}
	caption := "Each class against the rest on the test rows, averaged over classes and seeds at each false positive rate."
	if len(classes) == 2 {
		caption = fmt.Sprintf("Finding the class “%s” among the test rows, averaged over seeds at each false positive rate.", explanations.Shorten(classes[1]))
	}
	return report.Figure{Chart: ch, Name: "roc", Title: "ROC curve", Caption: caption + report.LeadersNote(s) + p.seedsNote(s.Leaders...)}
}

// meanROC averages the curves that stats.AUC does, so its area is the mean AUC. Pooling the
// seeds' probabilities would not give that, since each model has a scale of its own.
func meanROC(seeds []*trial.Predictions, classes int) []chart.Point {
	const steps = 100
	first := 0
	if classes == 2 {
		first = 1
	}
	var sums [steps + 1]float64
	curves := 0
	for _, seed := range seeds {
		for class := first; class < classes; class++ {
			curve := stats.ROC(seed.Labels, seed.Probabilities, classes, class)
			if curve == nil {
				continue
			}
			curves++
			for i := range sums {
				sums[i] += trueRateAt(curve, float64(i)/steps)
			}
		}
	}
	if curves == 0 {
		return nil
	}
	points := []chart.Point{chart.At(0, 0)}
	for i, sum := range sums {
		points = append(points, chart.At(float64(i)/steps, sum/float64(curves)))
	}
	return points
}

// trueRateAt interpolates a ROC curve, and takes the top of a vertical step.
func trueRateAt(curve []stats.ROCPoint, falseRate float64) float64 {
	next, _ := slices.BinarySearchFunc(curve, falseRate, func(p stats.ROCPoint, rate float64) int { return cmp.Or(cmp.Compare(p.False, rate), -1) })
	if next == len(curve) {
		return 1
	}
	from := curve[next-1]
	to := curve[next]
	return from.True + (to.True-from.True)*(falseRate-from.False)/(to.False-from.False)
}

// A bin with fewer predictions than this says too little to be drawn.
const fewestInBin = 10

func (p predictions) reliabilityFigure(s *report.Section) report.Figure {
	ch := &chart.Chart{X: shareAxis("confidence (probability of the predicted class)"), Y: shareAxis("test accuracy (share correct)")}
	lowest := 1.0
	for _, c := range s.Leaders {
		series := chart.Series{Label: c.Method, Style: c.Style()}
		var labels []int32
		var probabilities []float32
		for _, seed := range p[c] {
			labels = append(labels, seed.Labels...)
			probabilities = append(probabilities, seed.Probabilities...)
		}
		for _, bin := range stats.ConfidenceBins(labels, probabilities, len(s.Info.ClassNames)) {
			if bin.Rows >= fewestInBin {
				confidence := bin.Confidence / float64(bin.Rows)
				series.Points = append(series.Points, c.At(confidence, float64(bin.Correct)/float64(bin.Rows)))
				lowest = min(lowest, confidence)
			}
		}
		ch.Add(series)
	}
	if !ch.Empty() {
		addDiagonal(ch, "calibrated", min(lowest, 0.5), 1)
	}
	caption := fmt.Sprintf("The seeds' test rows together, in %d equal bins of confidence, without bins of fewer than %d. Below the diagonal, a model is too sure of itself.",
		stats.CalibrationBins, fewestInBin)
	return report.Figure{Chart: ch, Name: "reliability", Title: "Reliability", Caption: caption + report.LeadersNote(s) + p.seedsNote(s.Leaders...)}
}

func (p predictions) confusionFigure(c *report.Config) []report.Figure {
	const mostClasses = 30
	names := c.Section.Info.ClassNames
	if len(names) > mostClasses {
		return nil
	}
	shares := make([][]float64, len(names)) // by true and predicted class
	for class := range shares {
		shares[class] = make([]float64, len(names))
	}
	for _, seed := range p[c] {
		for i, label := range seed.Labels {
			shares[label][seed.Predicted[i]]++
		}
	}
	ch := &chart.Chart{X: chart.Axis{Label: "predicted class"}, Y: chart.Axis{Label: "true class"}, AllLevels: true}
	for class, name := range names {
		floats.Scale(1/floats.Sum(shares[class]), shares[class]) // a class without test rows gets NaNs, and stays empty
		ch.X.Levels = append(ch.X.Levels, explanations.Shorten(name))
	}
	// A chart counts upwards, and a matrix is read from the top.
	ch.Y.Levels = slices.Clone(ch.X.Levels)
	slices.Reverse(ch.Y.Levels)
	slices.Reverse(shares)
	ch.Legend("share of the true class:", chart.Style{})
	ch.Heat(shares, nil, true)
	return []report.Figure{{
		Chart: ch, Name: "confusion", Title: "Confusion matrix",
		Caption: c.Describe() + ", on the seeds' test rows together. Each row adds up to 1." + p.seedsNote(c),
	}}
}
