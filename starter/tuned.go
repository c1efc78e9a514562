package starter

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// printTuned sets each tuned method beside the tuned baseline, on test rows.
func (a *app) printTuned(ctx context.Context, s stored, tables *view.Tables) error {
	metric := s.Spec.TestedMetric()
	params := tunedParams(s.Spec)
	fmt.Fprintln(a.out)
	out := render.NewAligned(a.out)
	out.Row(slices.Concat(params, []any{"seeds", metric, "95% interval", "minus baseline", "corrected interval", "p", "Holm p"})...)
	lines := map[any]int{} // by data set
	leftOut := 0
	err := tables.Scan(ctx, view.TunedMethods.Name, nil, func(row table.Record) {
		dataset := fmt.Sprint(row.Cell("dataset"))
		lines[dataset]++
		if lines[dataset] > mostLines {
			leftOut++
			return
		}
		out.Row(append(summaryLine(row.Cell, params, []string{metric}), differenceCells(s.Spec, row)...)...)
	})
	if err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	a.console.Printf("These are the tuned methods. Each seed chose on its validation rows, and the commonest choice is shown. "+
		"Differences are in %s, and p goes with the corrected interval.", metric)
	if leftOut > 0 {
		a.console.Printf("… and %d more in `pcsweep results %s --table tuned`.", leftOut, phrase.ShellWord(s.Name))
	}
	return nil
}

// tunedParams are the summary's, without the rank, which the order of the rows gives.
func tunedParams(spec *sweep.Spec) []any {
	params, _ := shownColumns(spec)
	return slices.DeleteFunc(params, func(name any) bool { return name == "rank" })
}

func differenceCells(spec *sweep.Spec, row table.Record) []any {
	metric := spec.TestedMetric()
	difference := stats.Interval{Mean: row.Number("difference"), Low: row.Number("corrected_ci_low"), High: row.Number("corrected_ci_high")}
	switch {
	case math.IsNaN(difference.Mean):
		return []any{nil, nil, nil, nil}
	case math.IsNaN(difference.Low):
		return []any{fmt.Sprintf("%+.3g", difference.Mean), nil, nil, nil}
	}
	difference = view.BoundedDifference(metric, row.Number(metric+"_mean"), difference)
	return []any{
		fmt.Sprintf("%+.3g", difference.Mean),
		fmt.Sprintf("[%.3g, %.3g]", difference.Low, difference.High),
		fmt.Sprintf("%.2g", row.Number(spec.FreeColumn("corrected_p"))),
		fmt.Sprintf("%.2g", row.Number(spec.FreeColumn("corrected_p_holm"))),
	}
}
