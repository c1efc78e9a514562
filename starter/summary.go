package starter

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

const (
	// The summary shows this many configurations of each problem, and the best of each method.
	leadersShown = 8
	// mostLines is for a data set with several problems.
	mostLines = 40
)

// printSummary shows each data set's leading configurations, by the parameters that vary.
func (a *app) printSummary(ctx context.Context, s stored) error {
	names := []string{view.Summaries.Name}
	if s.Spec.Tune != nil {
		names = append(names, view.TunedMethods.Name)
	}
	if len(s.Spec.Datasets) > 1 {
		names = append(names, view.Ranking.Name)
	}
	tables, err := view.Open(ctx, s.study.Source(s.repo, s.Run), names...)
	if err != nil {
		return err
	}
	defer tables.Close()
	leaders, err := readLeading(ctx, tables, s.Spec)
	if err != nil {
		return err
	}
	if err := a.printLeading(s.Spec, leaders); err != nil {
		return err
	}
	if leaders.thinned {
		a.console.Printf("For each setting of the data, these are the best configuration and the baseline.")
	}
	if more := leaders.total - len(leaders.rows); more > 0 {
		a.console.Printf("… and %d more configurations in `pcsweep results %s`.", more, phrase.ShellWord(s.Name))
	}
	for _, leader := range tables.Leaders {
		if leader.Problem != "" && s.Spec.Tune == nil {
			a.console.Printf("%s", leader.Describe(s.Spec.Metric))
		}
	}
	if s.Spec.Tune != nil {
		if err := a.printTuned(ctx, s, tables); err != nil {
			return err
		}
	}
	if len(s.Spec.Datasets) > 1 {
		if err := a.printRanking(ctx, s, tables); err != nil {
			return err
		}
	}
	hasScore := slices.ContainsFunc(leaders.rows, func(row table.Record) bool { return row.Int("seeds_ok") > 0 })
	if len(s.Spec.Seeds) == 1 && hasScore {
		a.console.Printf("One seed gives no intervals; raise `seeds` to get them.")
	}
	return nil
}

// leadingRows are those rows of the summary that are shown, by data set, problem and rank.
type leadingRows struct {
	columns []table.Column
	rows    []table.Record
	total   int
	// thinned is set if some data set has so many problems that each shows only its first and its baseline.
	thinned bool
}

func readLeading(ctx context.Context, tables *view.Tables, spec *sweep.Spec) (found leadingRows, err error) {
	found.columns, err = tables.Columns(ctx, view.Summaries.Name)
	if err != nil {
		return found, err
	}
	axes := map[string]sweep.Problems{}
	shown := map[string]map[string][]table.Record{} // by data set and problem
	for _, d := range spec.Datasets {
		axes[d.Name] = spec.On(d.Variant()).ProblemAxes()
		shown[d.Name] = map[string][]table.Record{}
	}
	err = tables.Scan(ctx, view.Summaries.Name, nil, func(row table.Record) {
		dataset := row.Text("dataset")
		problem := axes[dataset].Describe(view.ProblemOf(axes[dataset], row))
		shown[dataset][problem] = withLeading(shown[dataset][problem], row)
		found.total++
	})
	for _, name := range spec.DatasetNames() {
		problemOf := func(row table.Record) sweep.Config { return view.ProblemOf(axes[name], row) }
		rows := slices.Concat(slices.Collect(maps.Values(shown[name]))...)
		problems := sweep.ByProblem(axes[name], rows, problemOf)
		rows = slices.Concat(problems...)
		if len(problems) > 1 && len(rows) > mostLines {
			found.thinned = true
			rows = firstAndBaseline(problems, spec.Baseline)
		}
		found.rows = append(found.rows, rows...)
	}
	return found, err
}

// withLeading adds a row to those of its problem. It keeps the first in rank, the Pareto front and the best of each method, in order of rank.
func withLeading(shown []table.Record, row table.Record) []table.Record {
	row.Row = slices.Clone(row.Row)
	at, _ := slices.BinarySearchFunc(shown, row, func(x, y table.Record) int { return x.Int("rank") - y.Int("rank") })
	seen := map[any]bool{}
	return slices.DeleteFunc(slices.Insert(shown, at, row), func(row table.Record) bool {
		method := row.Cell(sweep.MethodParam)
		beaten := seen[method]
		seen[method] = true
		return beaten && row.Cell(sweep.ParetoColumn) != true && (row.Int("rank") > leadersShown || row.Int("seeds_stopped") > 0)
	})
}

// firstAndBaseline keeps the first in rank and the baseline's best of the first problems.
func firstAndBaseline(problems [][]table.Record, baseline string) (rows []table.Record) {
	for _, ranked := range problems {
		rows = append(rows, ranked[0])
		best := slices.IndexFunc(ranked, func(row table.Record) bool { return row.Cell(sweep.MethodParam) == baseline })
		if best > 0 {
			rows = append(rows, ranked[best])
		}
	}
	return rows[:min(len(rows), mostLines)]
}

func (a *app) printLeading(spec *sweep.Spec, leaders leadingRows) error {
	params, metrics := shownColumns(spec)
	metrics = slices.DeleteFunc(metrics, func(name string) bool { return table.Index(leaders.columns, name+"_mean") < 0 })
	out := render.NewAligned(a.out)
	header := slices.Concat(params, []any{"seeds"})
	for _, metric := range metrics {
		header = append(header, metric, "95% interval")
	}
	for _, column := range spec.VerdictColumns() {
		header = append(header, column)
	}
	out.Row(header...)
	for _, row := range leaders.rows {
		line := summaryLine(row.Cell, params, metrics)
		for _, column := range spec.VerdictColumns() {
			line = append(line, row.Cell(column))
		}
		out.Row(line...)
	}
	return out.Flush()
}

// placeColumns say where a row is ranked: on which data set, and on which of its problems.
func placeColumns(spec *sweep.Spec) (columns []any) {
	if !spec.HasNoData() {
		columns = append(columns, "dataset")
	}
	for _, axis := range spec.SweptProblems() {
		columns = append(columns, axis.Column())
	}
	return columns
}

// shownColumns adds the test score beside a validation metric, as the honest estimate.
func shownColumns(spec *sweep.Spec) (params []any, metrics []string) {
	params = placeColumns(spec)
	if spec.SweepsProblems() {
		params = append(params, "rank")
	}
	for _, axis := range spec.Axes {
		shown := len(spec.Values(axis.Name)) > 1 || axis.Name == sweep.MethodParam
		if shown && !slices.Contains(params, any(axis.Column())) {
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
