package starter

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// The summary shows this many configurations of each data set, and the best of each method.
const leadersShown = 8

// printSummary shows each data set's leading configurations, by the parameters that vary.
func (a *app) printSummary(ctx context.Context, s stored) error {
	tables, err := view.Open(ctx, s.study.Source(s.repo, s.Run), "summary")
	if err != nil {
		return err
	}
	defer tables.Close()
	r, err := tables.Reader("summary")
	if err != nil {
		return err
	}
	cell := func(row table.Row, column string) any { return cellOf(r.Columns, row, column) }
	rows, all := map[any][]table.Row{}, 0
	choose := leading(cell)
	if s.Spec.SweepsProblems() {
		choose = leadingEachProblem(cell, s.Spec)
	}
	err = r.Rows(func(row table.Row) error {
		all, rows[cell(row, "dataset")] = all+1, choose(rows[cell(row, "dataset")], row)
		return nil
	})
	if err != nil {
		return err
	}

	params, metrics := shownColumns(s.Spec)
	metrics = slices.DeleteFunc(metrics, func(name string) bool { return table.Index(r.Columns, name+"_mean") < 0 })
	if !s.Spec.HasNoData() {
		params = slices.Insert(params, 0, "dataset")
	}
	out := render.NewAligned(a.out)
	header := slices.Concat(params, []any{"seeds"})
	for _, metric := range metrics {
		header = append(header, metric, "95% interval")
	}
	for _, column := range s.Spec.VerdictColumns() {
		header = append(header, column)
	}
	out.Row(header...)
	for _, d := range s.Spec.Datasets {
		all -= len(rows[d.Name])
		for _, row := range rows[d.Name] {
			line := summaryLine(func(column string) any { return cell(row, column) }, params, metrics)
			for _, column := range s.Spec.VerdictColumns() {
				line = append(line, cell(row, column))
			}
			out.Row(line...)
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	if s.Spec.SweepsProblems() {
		a.console.Printf("For each setting of the data, these are the best configuration and the baseline.")
	}
	if all > 0 {
		a.console.Printf("… and %d more configurations in `pcsweep results %s`.", all, phrase.ShellWord(s.Name))
	}
	if len(s.Spec.Seeds) == 1 {
		a.console.Printf("One seed gives no intervals; raise `seeds` to get them.")
	}
	return nil
}

// cellOf returns nil if there is no such column.
func cellOf(columns []table.Column, row table.Row, name string) any {
	if i := table.Index(columns, name); i >= 0 {
		return row[i]
	}
	return nil
}

// chooser adds a row of the summary to those of its data set that are shown, if it belongs there.
type chooser func(shown []table.Row, row table.Row) []table.Row

// leading keeps the first in rank, the Pareto front and the best of each method, in order of rank.
func leading(cell func(table.Row, string) any) chooser {
	rank := func(row table.Row) int64 { return cell(row, "rank").(int64) }
	return func(shown []table.Row, row table.Row) []table.Row {
		at, _ := slices.BinarySearchFunc(shown, row, func(x, y table.Row) int { return cmp.Compare(rank(x), rank(y)) })
		seen := map[any]bool{}
		return slices.DeleteFunc(slices.Insert(shown, at, slices.Clone(row)), func(row table.Row) bool {
			method := cell(row, sweep.MethodParam)
			beaten := seen[method]
			seen[method] = true
			stopped, _ := cell(row, "seeds_stopped").(int64)
			return beaten && cell(row, sweep.ParetoColumn) != true && (rank(row) > leadersShown || stopped > 0)
		})
	}
}

// leadingEachProblem keeps the first in rank and the baseline of the first problems, by their values.
func leadingEachProblem(cell func(table.Row, string) any, spec *sweep.Spec) chooser {
	const most = 40
	order := func(x, y table.Row) int {
		for _, axis := range spec.Axes {
			if !axis.Problem {
				continue
			} else if c := compareCells(cell(x, axis.Name), cell(y, axis.Name)); c != 0 {
				return c
			}
		}
		return compareCells(cell(x, "rank"), cell(y, "rank"))
	}
	return func(shown []table.Row, row table.Row) []table.Row {
		if cell(row, "rank") != int64(1) && cell(row, sweep.MethodParam) != spec.Baseline {
			return shown
		}
		at, _ := slices.BinarySearchFunc(shown, row, order)
		return slices.Insert(shown, at, slices.Clone(row))[:min(len(shown)+1, most)]
	}
}

// compareCells orders two cells of one column.
func compareCells(x, y any) int {
	switch x := x.(type) {
	case float64:
		other, _ := y.(float64)
		return cmp.Compare(x, other)
	case int64:
		other, _ := y.(int64)
		return cmp.Compare(x, other)
	}
	return cmp.Compare(fmt.Sprint(x), fmt.Sprint(y))
}

// shownColumns adds the test score beside a validation metric, as the honest estimate.
func shownColumns(spec *sweep.Spec) (params []any, metrics []string) {
	for _, axis := range spec.Axes {
		if len(spec.Values(axis.Name)) > 1 || axis.Name == sweep.MethodParam {
			params = append(params, axis.Column())
		}
	}
	metrics = []string{spec.Metric}
	if tested := sweep.TestTwin(spec.Metric); tested != "" && !slices.Contains(spec.FurtherMetrics(), tested) {
		metrics = append(metrics, tested)
	}
	return params, append(metrics, spec.FurtherMetrics()...)
}

func summaryLine(cell func(column string) any, params []any, metrics []string) []any {
	var line []any
	for _, name := range params {
		line = append(line, cell(name.(string)))
	}
	seeds := fmt.Sprint(cell("seeds_ok"))
	for _, fate := range []string{"diverged", "failed", "stopped"} {
		if n, _ := cell("seeds_" + fate).(int64); n > 0 {
			seeds += fmt.Sprintf(" (+%d %s)", n, fate)
		}
	}
	line = append(line, seeds)
	for _, metric := range metrics {
		var mean, interval any
		x, hasMean := cell(metric + "_mean").(float64)
		if hasMean {
			mean = fmt.Sprintf("%#.4g", x)
		}
		low, hasLow := cell(metric + "_ci_low").(float64)
		high, hasHigh := cell(metric + "_ci_high").(float64)
		if hasLow && hasHigh {
			interval = describeInterval(metric, stats.Interval{Mean: x, Low: low, High: high})
		}
		line = append(line, mean, interval)
	}
	return line
}

// describeInterval keeps within the range that the metric can have.
func describeInterval(metric string, interval stats.Interval) string {
	interval = view.Bounded(metric, interval)
	return fmt.Sprintf("[%#.4g, %#.4g]", interval.Low, interval.High)
}
