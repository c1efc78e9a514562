package pairing

import (
	"io"
	"slices"

	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

var columns = slices.Concat(
	table.Columns(table.Text, "dataset", "problem", "sweep", "configuration", "config_id", "metric"),
	table.Columns(table.Text, "baseline", "baseline_configuration", "baseline_config_id", "baseline_metric", "test"),
	table.Columns(table.Int, "pairs"),
	table.Columns(table.Float, "mean", "baseline_mean", "difference", "ci_low", "ci_high", "corrected_ci_low", "corrected_ci_high"),
	table.Columns(table.Float, "p", "p_holm", "corrected_p", "corrected_p_holm"),
)

// Test names the test that the corrected columns come from.
func (c Comparison) Test() string {
	if c.Corrects {
		return "Nadeau-Bengio"
	}
	return "paired t"
}

// Table has a row for each comparison. Holm's correction is over those with one baseline.
func (r *Result) Table() (*io.SectionReader, error) {
	holm := r.holm(func(c Comparison) float64 { return c.P })
	correctedHolm := r.holm(func(c Comparison) float64 { return c.CorrectedP })
	return render.InMemory(columns, func(add func(table.Row)) error {
		for i, c := range r.Comparisons {
			e := c.Entry
			b := c.Baseline
			plain := view.BoundedDifference(e.Metric, c.Mean, c.Difference)
			corrected := view.BoundedDifference(e.Metric, c.Mean, c.Corrected)
			add(table.Row{
				b.Info.Name, orNull(b.Setting), e.Name, e.Describe(), e.ConfigID, e.Metric,
				b.Name, b.Describe(), b.ConfigID, b.Metric, c.Test(),
				int64(c.Pairs),
				c.Mean, c.BaselineMean, plain.Mean, plain.Low, plain.High, corrected.Low, corrected.High,
				c.P, holm[i], c.CorrectedP, correctedHolm[i],
			})
		}
		return nil
	})
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// holm relies on the comparisons with one baseline being neighbours.
func (r *Result) holm(pOf func(Comparison) float64) (adjusted []float64) {
	var family []float64
	for i, c := range r.Comparisons {
		family = append(family, pOf(c))
		if i+1 == len(r.Comparisons) || r.Comparisons[i+1].Baseline != c.Baseline {
			adjusted = append(adjusted, stats.Holm(family)...)
			family = nil
		}
	}
	return adjusted
}

// Brief names the columns that people are shown.
func (r *Result) Brief() (names []string) {
	hasData := !r.Comparisons[0].Entry.Spec.HasNoData()
	if hasData {
		names = append(names, "dataset")
	}
	if slices.ContainsFunc(r.Comparisons, func(c Comparison) bool { return c.Baseline.Setting != "" }) {
		names = append(names, "problem")
	}
	names = append(names, "sweep", "mean", "baseline_mean", "pairs", "difference", "corrected_ci_low", "corrected_ci_high", "corrected_p")
	if slices.ContainsFunc(r.Comparisons, func(c Comparison) bool { return c.Entry.Side != r.Comparisons[0].Entry.Side }) {
		names = append(names, "corrected_p_holm")
	}
	return names
}

// Legend says in words what the brief columns leave out.
func (r *Result) Legend() (lines []string) {
	legend := &Result{}
	first := r.Comparisons[0].Baseline
	legend.notef("The difference is each sweep's %s minus that of the baseline %s, with a 95%% interval.", first.Metric, first.Name)
	for _, c := range r.Comparisons {
		where := ""
		if !c.Entry.Spec.HasNoData() {
			where = " on " + c.Baseline.Info.Name
		}
		if c.Baseline.Setting != "" {
			where += " at " + c.Baseline.Setting
		}
		legend.notef("%s%s: %s against %s, by the %s test.", c.Entry.Name, where, c.Entry.Describe(), c.Baseline.Describe(), c.Test())
	}
	return legend.Notes
}
