package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/pcacore/pcr"
)

// spectra reads one spectrum for each data set: that of the setting nearest to γ = 2.
func (r loader) spectra(ctx context.Context, l *ledger.Ledger, _ *study.Study) error {
	for _, s := range r.sections {
		configs := s.scored()
		if len(configs) == 0 {
			continue
		}
		off := func(c *config) float64 { return math.Abs(math.Log(parse(s.param(c, s.place(declared.Gamma))) / 2)) }
		c := slices.MinFunc(configs, func(a, b *config) int { return cmp.Compare(off(a), off(b)) })
		trial := s.spec.TrialsOf(s.info.Data, s.params(c))[max(0, slices.IndexFunc(c.ranked, func(x float64) bool { return !math.IsNaN(x) }))]
		stored, err := l.Preparation(ctx, declared.Sample(trial))
		if err != nil {
			return err
		} else if stored != nil {
			s.spectrum = &analysis.Spectrum{Trial: trial, Values: artifacts.Field[[]float64](stored, "eigenvalues")}
			s.spectrum.Rows, s.spectrum.Features = artifacts.Field[int64](stored, "rows"), artifacts.Field[int64](stored, "features")
		}
	}
	return nil
}

// lawFigure sets the eigenvalues beside those that the Marchenko-Pastur law expects of pure noise.
func (s *section) lawFigure() []figure {
	if s.spectrum == nil || len(s.spectrum.Values) == 0 {
		return nil
	}
	values, n, m := s.spectrum.Values, s.spectrum.Rows, s.spectrum.Features
	ch := &chart.Chart{X: chart.Axis{Label: "component", Whole: true}, Y: chart.Axis{Label: "eigenvalue of the sample covariance", Log: true}}
	var points []chart.Point
	for i, value := range values {
		if i < 25 || i%(1+len(values)/60) == 0 || i == len(values)-1 {
			points = append(points, chart.At(float64(i+1), value))
		}
	}
	ch.Add(chart.Series{Label: "training rows", Style: chart.Numbered(0).Marks(), Points: points})
	ch.Add(chart.Series{Label: "Marchenko-Pastur law", Style: chart.Plain(chart.Solid), Points: lawByRank(float64(n), float64(m))})
	caption := fmt.Sprintf("Seed %d, with %d rows and %d features", s.spectrum.Trial.Seed, n, m)
	for _, axis := range s.problemAxes() {
		name := s.spec.Axes[axis].Name
		if name != declared.Gamma && name != declared.TrainRows {
			caption += ", " + name + " " + s.spectrum.Trial.Params[name]
		}
	}
	return []figure{{ch, "spectrum", "Spectrum", caption + ". The law gives the eigenvalues of independent features of variance 1; those far above it are signal."}}
}

// lawByRank returns the eigenvalue that the law expects at each rank. It integrates
// the density from the top in an angle, in which the density has no steep ends.
func lawByRank(n, m float64) (points []chart.Point) {
	const steps = 200
	low, high := pcr.Edges(m / n)
	at := func(step float64) float64 { return (high + low + (high-low)*math.Cos(math.Pi*step/steps)) / 2 }
	rank := 0.5
	for step := 0.0; step < steps; step++ {
		if rank >= 1 && rank <= min(n, m) {
			points = append(points, chart.At(rank, at(step)))
		}
		rank += m * pcr.MarchenkoPastur(m/n, at(step+0.5)) * (at(step) - at(step+1))
	}
	return points
}
