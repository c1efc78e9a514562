package paper

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

var (
	spec = &sweep.Spec{Metric: "validation_accuracy", Goal: sweep.Max, Datasets: []sweep.Dataset{{Name: "a"}, {Name: "b"}}, Axes: []sweep.Axis{
		{Param: sweep.Param{Name: "method", Type: table.Text}, Values: []string{"x", "y"}},
		{Param: sweep.Param{Name: "noise", Type: table.Float, Problem: true}, Values: []string{"0", "1"}},
		{Param: sweep.Param{Name: "epochs", Type: table.Int}, Values: []string{"9"}},
	}}
	metrics = []sweep.Metric{{Name: "test_accuracy", Goal: sweep.Max}, {Name: "test_loss", Goal: sweep.Min}}
	columns = slices.Concat(
		table.Columns(table.Text, "config_id", "dataset", "method"), table.Columns(table.Float, "noise"),
		table.Columns(table.Int, "epochs", "rank", "seeds_ok", "seeds_diverged"),
		meanColumns("validation_accuracy"), meanColumns("test_accuracy"), meanColumns("test_loss"),
	)
)

func meanColumns(metric string) []table.Column {
	return table.Columns(table.Float, metric+meanSuffix, metric+lowSuffix, metric+highSuffix)
}

// config is a row of a summary, in which every interval reaches 0.1 to each side.
func config(dataset, method string, noise float64, rank, diverged int64, means ...float64) table.Row {
	row := table.Row{"id", dataset, method, noise, int64(9), rank, 3 - diverged, diverged}
	for _, mean := range means {
		row = append(row, mean, mean-0.1, mean+0.1)
	}
	return row
}

func summary(t Fataler, rows ...table.Row) *Table {
	file := Must(render.InMemory(columns, func(add func(table.Row)) error {
		for _, row := range rows {
			add(row)
		}
		return nil
	}))(t)
	return Must(Read(Must(artifacts.NewTableReader(file))(t), spec, metrics))(t)
}

func example(t *testing.T) *Table {
	return summary(t,
		config("a", "x", 0, 1, 0, 0.95, 0.80, 0.05),
		config("a", "x", 1, 2, 0, 0.60, 0.60, 0.70),
		config("a", "y", 0, 2, 0, 0.90, 0.85, 0.40),
		config("a", "y", 1, 1, 0, 0.70, 0.60, 0.60),
		config("b", "x", 0, 2, 1, 0.99, 0.99, 0.20),
		config("b", "y", 0, 1, 0, 0.50, 0.50, 0.90),
	)
}

func shown(t Fataler, sheet render.Sheet, format string) string {
	var out strings.Builder
	Check(t, sheet.Write(&out, format))
	return out.String()
}

func TestTheBestOfEachDataSetAndProblemIsBold(t *testing.T) {
	sheet, _ := example(t).ForPaper()
	want := `| dataset | method | noise | seeds_ok | seeds_diverged | validation_accuracy      | test_accuracy            |
| ------- | ------ | ----: | -------: | -------------: | -----------------------: | -----------------------: |
| a       | x      | 0     | 3        | 0              | **0.950** [0.850, 1.000] | 0.800 [0.700, 0.900]     |
| a       | y      | 0     | 3        | 0              | 0.900 [0.800, 1.000]     | **0.850** [0.750, 0.950] |
| a       | x      | 1     | 3        | 0              | 0.600 [0.500, 0.700]     | **0.600** [0.500, 0.700] |
| a       | y      | 1     | 3        | 0              | **0.700** [0.600, 0.800] | **0.600** [0.500, 0.700] |
| b       | x      | 0     | 2        | 1              | 0.990 [0.890, 1.000]     | 0.990 [0.890, 1.000]     |
| b       | y      | 0     | 3        | 0              | **0.500** [0.400, 0.600] | **0.500** [0.400, 0.600] |
`
	if got := shown(t, sheet, render.Markdown); got != want {
		t.Errorf("got\n%s", got)
	}
	if rules := strings.Count(shown(t, sheet, render.LaTeX), `\midrule`); rules != 3 {
		t.Errorf("got %d rules, want one above each group", rules)
	}
}

func TestChosenColumnsKeepTheirGoalsAndBounds(t *testing.T) {
	names := Must(Columns(columns, []string{"test_loss", "validation_accuracy_ci_high", "test_loss_mean"}))(t)
	got := strings.Split(shown(t, example(t).Sheet(names), render.Markdown), "\n")
	if first := strings.Join(strings.Fields(got[2]), " "); first != "| **0.050** [0.000, 0.150] | 1.000 |" {
		t.Errorf("got %q", got)
	}
	for given, want := range map[string]string{"test_acuuracy": `did you mean "test_accuracy"`, "zzzzzzz": "choose from config_id, dataset"} {
		if _, err := Columns(columns, []string{given}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", given, err)
		}
	}
}

func TestATerminalGetsWhatFits(t *testing.T) {
	for width := 60; width <= 130; width += 7 {
		sheet, leftOut := example(t).ForTerminal(width)
		text := shown(t, sheet, "table")
		for line := range strings.Lines(text) {
			if len(line)-1 > width {
				t.Errorf("%q is wider than %d", line, width)
			}
		}
		if !strings.Contains(text, "0.950 [0.850, 1.000]") || !strings.Contains(text, "method") || leftOut+len(sheet.Columns) != 11 {
			t.Errorf("at %d, it leaves %d out of\n%s", width, leftOut, text)
		}
	}
}

func TestRoundingKeepsAValueInAnyCompany(t *testing.T) {
	magnitude := rapid.Custom(func(r *rapid.T) float64 {
		return Must(strconv.ParseFloat(strconv.Itoa(rapid.IntRange(100, 999).Draw(r, "digits"))+"e"+strconv.Itoa(rapid.IntRange(-12, 12).Draw(r, "power")), 64))(r)
	})
	rapid.Check(t, func(r *rapid.T) {
		losses := rapid.SliceOfN(magnitude, 1, 5).Draw(r, "losses")
		var rows []table.Row
		for _, loss := range losses {
			rows = append(rows, config("a", "x", 0, 1, 0, 0.5, 0.5, loss))
		}
		for i, cell := range summary(r, rows...).Sheet([]string{"test_loss_mean"}).Columns[0].Cells {
			if ratio := Must(strconv.ParseFloat(cell.Text, 64))(r) / losses[i]; ratio < 0.9 || ratio > 1.1 {
				r.Errorf("%g is shown as %s", losses[i], cell.Text)
			}
		}
	})
}

func TestTunedMethodsAreRankedOnTestRows(t *testing.T) {
	tuned := example(t)
	tuned.columns = append(slices.Clone(columns), table.Column{Name: difference, Type: table.Float})
	// The first in rank of the first problem has the lower test accuracy, and so shows which column follows the rank.
	if got := tuned.best("test_accuracy_mean")[:2]; !got[0] || got[1] {
		t.Errorf("the marks are %v", got)
	}
}
