package views

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	declared "github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
	"github.com/pcsweep/pcsweep/pcacore/pcr"
)

// spectrum holds the eigenvalues of one trial's training rows, largest first.
type spectrum struct {
	trial          sweep.Trial
	values         []float64
	rows, features int64
}

// readSpectra reads one spectrum for each data set.
func readSpectra(ctx context.Context, r *report.Reader) (map[*report.Section]spectrum, error) {
	spectra := map[*report.Section]spectrum{}
	for _, s := range r.Sections {
		if s.Configs.Best() == nil {
			continue
		}
		trial := trialNearGamma(s, 2)
		stored, err := r.Source().Preparation(ctx, s.Info, declared.Sample(trial))
		if err != nil {
			return nil, err
		}
		if stored == nil {
			continue
		}
		spectra[s] = spectrum{
			trial:    trial,
			values:   artifacts.Field[[]float64](stored, "eigenvalues"),
			rows:     artifacts.Field[int64](stored, "rows"),
			features: artifacts.Field[int64](stored, "features"),
		}
	}
	return spectra, nil
}

// trialNearGamma returns a finished trial of the setting whose γ is nearest, by ratio, to the one wanted.
func trialNearGamma(s *report.Section, wanted float64) sweep.Trial {
	gamma := s.Axes.Named(declared.Gamma)
	distance := func(c *report.Config) float64 { return math.Abs(math.Log(gamma.Position(c) / wanted)) }
	nearest := slices.MinFunc(s.Configs.Scored(), func(a, b *report.Config) int { return cmp.Compare(distance(a), distance(b)) })
	seedIndex := slices.IndexFunc(nearest.Scores, func(x float64) bool { return !math.IsNaN(x) })
	return nearest.Trial(max(0, seedIndex))
}

// spectrumFigure sets the eigenvalues beside those that the Marchenko-Pastur law expects of pure noise.
func spectrumFigure(s *report.Section, found spectrum) []report.Figure {
	values := found.values
	if len(values) == 0 {
		return nil
	}
	var points []chart.Point
	for i, value := range values {
		// The first values matter most, so only the tail is thinned.
		if i < 25 || i%(1+len(values)/60) == 0 || i == len(values)-1 {
			points = append(points, chart.At(float64(i+1), value))
		}
	}
	ch := &chart.Chart{X: chart.Axis{Label: "component", Whole: true}, Y: chart.Axis{Label: "eigenvalue of the sample covariance", Log: true}}
	ch.Add(chart.Series{Label: "training rows", Style: chart.Numbered(0).Marks(), Points: points})
	ch.Add(chart.Series{Label: "Marchenko-Pastur law", Style: chart.Plain(chart.Solid), Points: lawByRank(float64(found.rows), float64(found.features))})

	caption := fmt.Sprintf("Seed %d, with %d rows and %d features", found.trial.Seed, found.rows, found.features)
	for _, axis := range problemAxes(s) {
		if axis.Name != declared.Gamma && axis.Name != declared.TrainRows {
			caption += ", " + axis.Name + " " + found.trial.Params[axis.Name]
		}
	}
	caption += ". The law gives the eigenvalues of independent features of variance 1; those far above it are signal."
	return []report.Figure{{Chart: ch, Name: "spectrum", Title: "Spectrum", Caption: caption}}
}

// lawByRank returns the eigenvalue that the law expects at each rank, for n rows and m features.
// It integrates the density from the top in an angle, in which the density has no steep ends.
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
