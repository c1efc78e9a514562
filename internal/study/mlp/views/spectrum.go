package views

import (
	"context"
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// spectrum holds the eigenvalues of one trial's training rows, largest first.
type spectrum struct {
	trial  sweep.Trial
	values []float64
}

// spectra has, for each section, that of the first finished trial with a stored decomposition.
type spectra map[*report.Section]spectrum

func readSpectra(ctx context.Context, r *report.Reader) (spectra, error) {
	decomposition := func(t view.Trial) string { return t.Result.Text("decomposition") }
	found := spectra{}
	for _, s := range r.Sections {
		first, err := r.Source().FirstTrial(ctx, s.Info, func(t view.Trial) bool { return decomposition(t) != "" })
		if err != nil {
			return nil, err
		}
		if first == nil {
			continue
		}
		stored, err := r.Source().Preparation(ctx, s.Info, decomposition(*first))
		if err != nil {
			return nil, err
		}
		if stored != nil {
			found[s] = spectrum{first.Trial, artifacts.Field[[]float64](stored, "eigenvalues")}
		}
	}
	return found, nil
}

func (all spectra) figure(s *report.Section) []report.Figure {
	values := all[s].values
	if len(values) == 0 {
		return nil
	}
	var points []chart.Point
	for i, value := range values {
		// The first values matter most, so only the tail is thinned.
		if i < 100 || i%(1+len(values)/200) == 0 || i == len(values)-1 {
			points = append(points, chart.At(float64(i+1), value))
		}
	}
	ch := &chart.Chart{X: chart.Axis{Label: "component", Whole: true}, Y: chart.Axis{Label: "eigenvalue (standardised variance)", Log: true}}
	ch.Add(chart.Series{Style: chart.Plain(chart.Solid), Points: points})
	drawCuts(ch, cutsOf(s.Spec, values))

	trial := all[s].trial
	caption := fmt.Sprintf("The training rows of seed %d", s.Spec.Split.SeedFor(trial.Seed))
	if s.Axes.Varying(mlp.Noise) != nil {
		caption += ", at noise " + trial.Params[mlp.Noise]
	}
	return []report.Figure{{Chart: ch, Name: "spectrum", Title: "Spectrum, with each cut", Caption: caption + "."}}
}

// cut is where a threshold, or a fixed r, cuts the spectrum.
type cut struct {
	r     int
	label string
}

func cutsOf(spec *sweep.Spec, eigenvalues []float64) (cuts []cut) {
	d := pca.Decomposition{Values: eigenvalues}
	for _, value := range spec.Axis(mlp.Variance).Values {
		share := report.Parse(value)
		r := d.Count(share)
		cuts = append(cuts, cut{r, fmt.Sprintf("variance %s (r = %d)", chart.Number(share, 4), r)})
	}
	for _, value := range spec.Axis(mlp.Components).Values {
		r := min(int(report.Parse(value)), d.Rank())
		cuts = append(cuts, cut{r, fmt.Sprintf("r = %d", r)})
	}
	slices.SortStableFunc(cuts, func(a, b cut) int { return a.r - b.r })
	if spec.Scattered() && len(cuts) > 2 { // a search draws too many to show
		return []cut{cuts[0], cuts[len(cuts)-1]}
	}
	return cuts
}

// drawCuts gives each cut its own line in the legend, while there are enough kinds of line.
func drawCuts(ch *chart.Chart, cuts []cut) {
	lines := []chart.Line{chart.Dashed, chart.Dotted, chart.DashDotted, chart.Faint}
	for i, cut := range cuts {
		style := chart.Plain(chart.Dotted)
		label := fmt.Sprintf("%d cuts, from %s to %s", len(cuts), cuts[0].label, cuts[len(cuts)-1].label)
		if len(cuts) <= len(lines) {
			style = chart.Plain(lines[i])
			label = cut.label
		}
		ch.Legend(label, style)
		ch.Vertical(float64(cut.r), style)
	}
}
