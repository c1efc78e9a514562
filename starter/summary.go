package starter

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// The summary shows this many configurations of each data set, and the best of each method.
const leadersShown = 8

// printSummary shows each data set's leading configurations, by the parameters that vary.
func (a *app) printSummary(ctx context.Context, s stored) error {
	tables, err := analysis.Open(ctx, s.ledger, s.Run, s.study.Study, "summary")
	if err != nil {
		return err
	}
	defer tables.Close()
	r, err := tables.Reader("summary")
	if err != nil {
		return err
	}
	cell := func(row table.Row, column string) any { return row[table.Index(r.Columns, column)] }
	byRank := func(x, y table.Row) int { return cmp.Compare(cell(x, "rank").(int64), cell(y, "rank").(int64)) }
	leaders, best, hidden := map[any][]table.Row{}, map[[2]any]table.Row{}, 0
	err = r.Rows(func(row table.Row) error {
		method := [2]any{cell(row, "dataset"), cell(row, sweep.MethodParam)}
		if hidden++; best[method] == nil || byRank(row, best[method]) < 0 {
			best[method] = slices.Clone(row)
		}
		if cell(row, "rank").(int64) <= leadersShown {
			leaders[method[0]] = append(leaders[method[0]], slices.Clone(row))
		}
		return nil
	})
	if err != nil {
		return err
	}
	for method, row := range best {
		if cell(row, "rank").(int64) > leadersShown {
			leaders[method[0]] = append(leaders[method[0]], row)
		}
	}

	params, metrics := shownColumns(s.Spec)
	out, header := render.NewAligned(a.out), slices.Concat([]any{"dataset"}, params, []any{"seeds"})
	for _, metric := range metrics {
		header = append(header, metric, "95% interval")
	}
	out.Row(header...)
	for _, d := range s.Spec.Datasets {
		rows := leaders[d.Name]
		slices.SortFunc(rows, byRank)
		hidden -= len(rows)
		for _, row := range rows {
			out.Row(summaryLine(func(column string) any { return cell(row, column) }, params, metrics)...)
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	if hidden > 0 {
		a.console.Printf("… and %d more configurations in `pcsweep results %s`.", hidden, shellWord(s.Name))
	}
	if len(s.Spec.Seeds) == 1 {
		a.console.Printf("One seed gives no intervals; raise `seeds` to get them.")
	}
	return nil
}

// shownColumns adds the test score beside a validation metric, as the honest estimate.
func shownColumns(spec *sweep.Spec) (params []any, metrics []string) {
	for _, axis := range spec.Axes {
		if len(axis.Values) > 1 || axis.Name == sweep.MethodParam {
			params = append(params, axis.Name)
		}
	}
	if rest, validated := strings.CutPrefix(spec.Metric, "validation_"); validated {
		return params, []string{spec.Metric, "test_" + rest}
	}
	return params, []string{spec.Metric}
}

func summaryLine(cell func(column string) any, params []any, metrics []string) []any {
	line := []any{cell("dataset")}
	for _, name := range params {
		line = append(line, cell(name.(string)))
	}
	seeds := fmt.Sprint(cell("seeds_ok"))
	for _, fate := range []string{"diverged", "failed"} {
		if n := cell("seeds_" + fate).(int64); n > 0 {
			seeds += fmt.Sprintf(" (+%d %s)", n, fate)
		}
	}
	line = append(line, seeds)
	for _, metric := range metrics {
		var mean, interval any
		if x := cell(metric + "_mean"); x != nil {
			mean = fmt.Sprintf("%#.4g", x)
		}
		if low := cell(metric + "_ci_low"); low != nil {
			interval = fmt.Sprintf("[%#.4g, %#.4g]", low, cell(metric+"_ci_high"))
		}
		line = append(line, mean, interval)
	}
	return line
}

var plainWord = regexp.MustCompile(`^[\pL\pN_.+-]+$`)

// shellWord quotes a name for a command that the user may copy.
func shellWord(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
