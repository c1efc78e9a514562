package view_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
)

const validated = "split: {validation: 0.2}\n"

func validatedAndTested(validation, test float64) *trial.Result {
	result := scored(test)
	result.Values["validation_accuracy"] = validation
	result.Values["validation_rows"] = int64(17)
	return result
}

func TestEachSeedChoosesOnItsOwnValidationRows(t *testing.T) {
	const file = validated + "seeds: 3\ntune: epochs\nparams: {method: [pcsinit, pca-nn], epochs: [1, 2], noise: [1, 0]}"
	rows := tableOf(t, "tuned", file, func(tr sweep.Trial) *trial.Result {
		epochs := tr.Params.Float("epochs")
		switch {
		case tr.Params["method"] == "pca-nn": // whose candidates tie
			return validatedAndTested(0.5, epochs/10)
		case tr.Params["noise"] == "1" && epochs == 1:
			return &trial.Result{Status: trial.Diverged}
		case tr.Seed == 0 && epochs == 2: // which gives it the best mean, and only one seed
			return validatedAndTested(1, 0.7)
		}
		return validatedAndTested(0.6-epochs/100, 0.4)
	})
	const want = "0 pcsinit 1 epochs 1 (2); epochs 2 (1) 0.5 0.4; 0 pca-nn 1 epochs 1 (3) 0.1 <nil>; " +
		"1 pcsinit 2 epochs 2 (3) 0.5 0.4; 1 pca-nn 1 epochs 1 (3) 0.1 <nil>"
	if got := rows.Show("noise", "method", "epochs", "chosen", "test_accuracy_mean", "difference"); got != want {
		t.Errorf("got %s", got)
	}
	widening := (rows[0].Number("corrected_ci_high") - 0.4) / (rows[0].Number("ci_high") - 0.4)
	if math.Abs(widening-math.Sqrt(1+3*36.0/67)) > 1e-9 || rows[0].Number("corrected_p_holm") != min(1, 2*rows[0].Number("corrected_p")) {
		t.Errorf("the test is %v", rows[0].Row)
	}
}

func TestNoTestScoreBearsOnATunedChoice(t *testing.T) {
	spec := lab.New(t, lab.Toy+validated+"seeds: 3\ntune: epochs\nparams: {method: [pcsinit, raw-mlp], epochs: [1, 2, 3], freeze: [1, 2]}").Run.Spec
	score := rapid.SliceOfN(rapid.SampledFrom([]float64{0.25, 0.5, 0.75, math.NaN()}), 3, 3)
	rapid.Check(t, func(r *rapid.T) {
		var one, other []view.Contender
		for params := range spec.Configs() {
			c := view.Contender{Params: params, Scores: score.Draw(r, "validation"), Tested: score.Draw(r, "test")}
			one = append(one, c)
			c.Tested = score.Draw(r, "other test")
			other = append(other, c)
		}
		choices := map[string]string{}
		describe := func(m *view.Tuned) string {
			return m.DescribeChoices(spec) + " against " + spec.Describe(m.Baseline.Params)
		}
		for _, m := range view.Tune(spec, one, 0)[0] {
			choices[spec.Describe(m.Params)] = describe(m)
		}
		for _, m := range view.Tune(spec, other, 0)[0] {
			if want := choices[spec.Describe(m.Params)]; describe(m) != want {
				r.Fatalf("%s became %s", want, describe(m))
			}
		}
	})
}

func TestAProgramIsTunedOnItsOwnMetrics(t *testing.T) {
	l := lab.New(t, "study: command\ncommand: [run, '{args}']\nmetric: val_loss\nseeds: 2\ntune: [lr]\nparams: {lr: [1, 2], net: [wide, deep]}")
	l.SaveAll(func(tr sweep.Trial) *trial.Result {
		test := tr.Params.Float("lr") + map[string]float64{"wide": 10}[tr.Params["net"]]
		return &trial.Result{
			Status: trial.OK,
			Values: map[string]any{"val_loss": 1 / tr.Params.Float("lr"), "test_loss": test},
			Epochs: map[string][]float64{"val_loss": {1}, "test_loss": {test}},
		}
	})
	if got := l.Table("tuned").Show("net", "lr", "test_loss_mean", "difference"); got != "deep 2 2 -10; wide 2 12 <nil>" {
		t.Errorf("got %s", got)
	}
	l.Says("Once tuned, net deep ranks first, with a mean test loss of 2")
}

func TestRanksAcrossDataSets(t *testing.T) {
	const file = `seeds: 2
params: {method: [pcsinit, pca-nn, raw-mlp], epochs: [1, 2], noise: [0, 1]}
datasets:
  - {name: a, generate: ssin, rows: 120, features: 5}
  - {name: b, generate: ssin, rows: 120, features: 6, params: {noise: [0, 2]}}
`
	l := lab.New(t, file)
	first := l.Trials[0].Data
	l.SaveAll(func(tr sweep.Trial) *trial.Result {
		switch method := tr.Params["method"]; {
		case tr.Params["epochs"] == "1":
			return scored(0.1)
		case method == "raw-mlp" && tr.Data == first:
			return scored(0.9)
		case method == "raw-mlp" && tr.Seed == 0: // so that it enters with one epoch
			return &trial.Result{Status: trial.Diverged}
		case method == "pcsinit": // whose mean is that of pca-nn, but for rounding
			return scored([]float64{0.1, 0.7}[tr.Seed])
		}
		return scored(0.4)
	})
	if got := l.Table("ranking").Show("noise", "method", "datasets", "wins", "mean_rank", "friedman_p"); got != "0 pca-nn 2 1 2 1; 0 pcsinit 2 1 2 1; 0 raw-mlp 2 1 2 1" {
		t.Errorf("got %s", got)
	}
}
