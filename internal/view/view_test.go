package view_test

import (
	"math"
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// tableOf stores made-up results for a sweep, where nil is unfinished, and builds one table.
func tableOf(t *testing.T, name, file string, resultOf func(sweep.Trial) *trial.Result) lab.Rows {
	return lab.New(t, lab.Toy+file).SaveAll(resultOf).Table(name)
}

func scored(accuracy float64) *trial.Result {
	values := map[string]any{"test_accuracy": accuracy, "test_loss": 1 - accuracy, "train_rows": int64(84), "test_rows": int64(36)}
	return &trial.Result{Status: trial.OK, Values: values}
}

func TestComparisonsTableMatchesSciPy(t *testing.T) {
	var ref struct {
		Paired struct {
			Scores   [][]float64 `json:"scores_by_config_seed"`
			Expected struct {
				Differences [][]float64 `json:"difference_to_first_ci95"`
				Holm        []float64   `json:"p_holm"`
			}
		}
	}
	Reference(t, "statistics.json", &ref)
	places := map[string]int{"pca-nn": 0, "pcsinit": 1, "raw-mlp": 2, "zca-mlp": 3}
	rows := tableOf(t, "comparisons", "params: {method: [pcsinit, raw-mlp, pca-nn, zca-mlp]}", func(tr sweep.Trial) *trial.Result {
		return scored(ref.Paired.Scores[places[tr.Params["method"]]][tr.Seed])
	})
	if len(rows) != 3 {
		t.Fatalf("got %d rows", len(rows))
	}
	near := func(got, want float64) bool { return math.Abs(got-want) <= 1e-9 }
	for i, want := range ref.Paired.Expected.Differences {
		row := rows[i]
		widening := (row.Number("corrected_ci_high") - row.Number("corrected_ci_low")) / (want[1] - want[0])
		if !near(row.Number("ci_low"), want[0]) || !near(row.Number("p_holm"), ref.Paired.Expected.Holm[i]) || !near(widening, math.Sqrt(1+10*30.0/70)) {
			t.Errorf("got %v", row.Row)
		}
	}
}

func TestBaselines(t *testing.T) {
	// Each parameter adds its own digit to the accuracy, so a difference shows which two were compared.
	byDigits := func(tr sweep.Trial) *trial.Result {
		c := tr.Params
		if tr.Seed == 2 && c["method"] == "raw-mlp" {
			return nil
		}
		return scored(c.Float("variance")/10 + c.Float("freeze")/1000 + map[string]float64{"raw-mlp": 0.5}[c["method"]])
	}
	const axes = ", variance: [0.1, 0.3], freeze: [1, 2]}\nseeds: 3\n"
	for file, want := range map[string]string{
		"params: {method: [pcsinit, pca-nn]" + axes:                            "0.001 3; 0.002 3; 0.001 3; 0.002 3",
		"params: {method: [pcsinit, raw-mlp]" + axes + "baseline: pcsinit":     "0.498 2; 0.498 2",
		"params: {method: [pcsinit]" + axes:                                    "-0.021 3; -0.02 3; -0.001 3",
		"params: {method: [pcsinit]" + axes + "metric: test_loss":              "0.021 3; 0.02 3; 0.001 3",
		"params: {method: [pcsinit]" + axes + "metric: test_loss\ngoal: max":   "-0.001 3; -0.02 3; -0.021 3",
		"params: {method: [pcsinit, pcsinit-act]" + axes + "baseline: pcsinit": "0 3; 0 3; 0 3; 0 3",
	} {
		if got := tableOf(t, "comparisons", file, byDigits).Show("difference", "seeds"); got != want {
			t.Errorf("%s\n got %s\nwant %s", file, got, want)
		}
	}
}

func TestDivergedAndFailedSeedsRankLast(t *testing.T) {
	rows := tableOf(t, "summary", "seeds: 3\nparams: {method: pca-nn, epochs: [1, 2, 3, 4]}", func(tr sweep.Trial) *trial.Result {
		switch epochs := tr.Params.Int("epochs"); {
		case epochs == 1, epochs == 2 && tr.Seed == 0:
			return &trial.Result{Status: trial.Diverged}
		case epochs == 3 && tr.Seed == 0:
			return &trial.Result{Status: trial.Failed}
		}
		return scored(1 / tr.Params.Float("epochs"))
	})
	const want = "4 0 3 0 <nil>; 2 2 1 0 0.5; 3 2 0 1 0.333; 1 3 0 0 0.25"
	if got := rows.Show("rank", "seeds_ok", "seeds_diverged", "seeds_failed", "test_accuracy_mean"); got != want {
		t.Errorf("got %s", got)
	}
}
