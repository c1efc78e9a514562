package runner

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/model"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// measured is blobs with a large target in place of the label, and no missing cell.
func measured(rows, features int) *dataset.Table {
	t := blobs(rows, features)
	for i, row := range t.Rows {
		row[1] = float64(i % 5)
		t.Targets = append(t.Targets, 1e9+3*row[2]-row[3]+math.Sin(float64(i)))
	}
	t.Labels = nil
	t.Classes = 0
	return t
}

func TestLinearMatchesScikitLearn(t *testing.T) {
	const params = "method: linear, optimizer: sgd, learning_rate: 0.05, batch_size: 1000, epochs: 1500, weight_decay: 0.05"
	regression := measured(100, 6)
	regression.TestFrom = 70
	classes := &dataset.Table{Rows: regression.Rows, Labels: blobs(100, 6).Labels, Classes: 3, TestFrom: 70}
	clear(classes.Labels[:20]) // so that the weights matter
	var want struct {
		Probabilities, Estimates []float64
		Scores                   map[string]float64
	}
	question := map[string]any{"Rows": classes.Rows, "Labels": classes.Labels, "Targets": regression.Targets, "TestFrom": 70, "Decay": 0.05}
	AskScikitLearn(t, "testdata/linear.py", question, &want)

	result, _ := newBench(t, classes).run(params + ", class_weight: balanced")
	near(t, "probabilities", widen(result.Predictions.Probabilities, 1).RawMatrix().Data, want.Probabilities, 1e-4)
	result, _ = newBench(t, regression).run(params)
	near(t, "estimates", result.Predictions.Estimates, want.Estimates, 1e-4)
	for name, score := range want.Scores {
		near(t, name, []float64{result.Values[name].(float64)}, []float64{score}, 1e-4)
	}
}

func TestStoredModelsGiveTheStoredPredictions(t *testing.T) {
	for _, table := range []*dataset.Table{blobs(120, 7), measured(120, 7)} {
		b := newBench(t, table)
		for _, method := range methods {
			result, stored := b.run("epochs: 60, freeze: 5, hidden_layers: 1, width: 16, learning_rate: 0.02, kernel_features: 64, method: " + method)
			m := Must(model.Decode(stored))(t)
			var rows [][]float64
			for _, row := range result.Predictions.Rows {
				rows = append(rows, table.Rows[row])
			}
			if table.Targets != nil {
				near(t, method, Must(m.Estimate(rows))(t), result.Predictions.Estimates, 1e-3)
				if r2 := result.Values["test_r2"].(float64); r2 < 0.5 || result.Values["test_accuracy"] != nil {
					t.Errorf("%s: %v", method, result.Values)
				}
				continue
			}
			probabilities, _, err := m.Score(rows)
			Check(t, err)
			if !m.Whitened && !slices.Equal(probabilities, result.Predictions.Probabilities) {
				t.Errorf("%s: the model scores the test rows otherwise", method)
			}
		}
	}
}

func TestFittedStartsFreezeAndAreChargedFor(t *testing.T) {
	b := newBench(t, blobs(90, 8))
	for _, method := range []string{"kpcsinit", "spcsinit", "aeinit"} {
		frozen, _ := b.run("epochs: 4, freeze: 4, method: " + method)
		thawed, _ := b.run("epochs: 4, freeze: 2, method: " + method)
		if frozen.Values["principal_angle_deg"] != 0.0 || !(thawed.Values["principal_angle_deg"].(float64) > 0) || thawed.Values["unfrozen_at"] != int64(2) {
			t.Errorf("%s: frozen gave %v, and thawed %v", method, frozen.Values, thawed.Values)
		}
		seconds := frozen.Values["pca_seconds"].(float64)
		if retained := frozen.Values["variance_retained"].(float64); seconds <= 0 || thawed.Values["pca_seconds"] != seconds || retained <= 0 || retained > 1 {
			t.Errorf("%s was not fitted once for both: %v", method, frozen.Values)
		}
	}
}

func TestWidthIsApartFromR(t *testing.T) {
	b := newBench(t, blobs(60, 8))
	for method, want := range map[string][]int{"pca-nn": {3, 20, 20, 3}, "raw-mlp": {20, 20, 20, 3}} {
		_, stored := b.run("epochs: 1, components: 3, width: 20, hidden_layers: 2, method: " + method)
		var got []int
		for _, l := range Must(model.Decode(stored))(t).Network {
			got = append(got, l.Out)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has the widths %v", method, got)
		}
	}
}

func TestPatienceGivesTheTrialOfTheBestEpoch(t *testing.T) {
	const params = "method: pcsinit, freeze: 12, label_noise: 0.3, learning_rate: 0.03, hidden_layers: 1, width: 32, "
	newValidated := func() *bench {
		b := newBench(t, blobs(90, 8))
		b.keys = "split: {validation: 0.3}"
		return b
	}
	got, gotModel := newValidated().run(params + "epochs: 300, patience: 5")
	losses := got.Epochs["validation_loss"]
	best := floats.MinIdx(losses) + 1
	if got.Values["best_epoch"] != int64(best) || len(losses) != max(best, 12)+5 {
		t.Fatalf("stopped after %d epochs, of which %d was best and %v reported", len(losses), best, got.Values["best_epoch"])
	}
	want, wantModel := newValidated().run(params + "epochs: " + strconv.Itoa(best))
	if !reflect.DeepEqual(gotModel, wantModel) || got.Values["test_loss"] != want.Values["test_loss"] {
		t.Error("the result is not that of the best epoch")
	}

	b := newValidated()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, _, err := b.attempt(ctx, params+"epochs: 300, patience: 5", func(epoch int, _ bool) {
		if epoch == len(losses)-3 {
			cancel()
		}
	})
	resumed, resumedModel := b.run(params + "epochs: 300, patience: 5")
	if !errors.Is(err, context.Canceled) || !reflect.DeepEqual(without(resumed, "seconds"), without(got, "seconds")) || !reflect.DeepEqual(resumedModel, gotModel) {
		t.Errorf("an interruption (%v) changed the result", err)
	}
}

func TestAScheduleDoesNotGoOnFromAShorterOne(t *testing.T) {
	const params = "method: raw-mlp, schedule: cosine, epochs: "
	b := newBench(t, blobs(60, 9))
	b.every = time.Nanosecond
	b.run(params + "6")
	got, _ := b.run(params + "9")
	want, _ := newBench(t, blobs(60, 9)).run(params + "9")
	if !slices.Equal(got.Epochs["test_loss"], want.Epochs["test_loss"]) {
		t.Error("the longer trial took the learning rates of the shorter")
	}
}

func TestEveryMethodIsExplained(t *testing.T) {
	for _, table := range []*dataset.Table{blobs(90, 5), measured(90, 5)} {
		b := newBench(t, table)
		for _, method := range []string{"pca-nn", "kpcsinit", "spcsinit", "aeinit", "linear"} {
			params := "epochs: 80, hidden_layers: 1, width: 8, learning_rate: 0.03, kernel_features: 32, method: " + method
			b.store(params)
			for _, explainer := range declared.Study.Explainers {
				job := sweep.Job{Explainer: explainer, Budget: sweep.Budget{Rows: 10, Background: 10, Coalitions: 30}}
				e := Must(b.runner.Explain(t.Context(), b.trial(params), job))(t)
				importance := e.Direct.Overall
				// Feature 0 is constant, and a regression's target follows feature 2 most.
				if explainer != declared.Saliency && importance[0] != 0 || !(floats.Max(importance) > 0) ||
					table.Targets != nil && floats.MaxIdx(importance) != 2 {
					t.Errorf("%s of %s: %v", explainer, method, importance)
				}
			}
		}
	}
}

func TestSweepsThatCannotWorkAreRefused(t *testing.T) {
	for keys, want := range map[string]string{
		"params: {patience: 5}":                     "split: {validation: 0.2}",
		"params: {dropout: [0, 0.1]}\ndevice: cuda": "dropout runs only on the CPU",
		"params: {precision: bf16}\ndevice: cuda":   "precision runs only on the CPU",
		"params: {method: linear}\ndevice: cuda":    "the method linear runs only on the CPU",
		"params: {dropuot: 0.1}":                    `did you mean "dropout"`,
	} {
		if _, err := parse(keys); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", keys, err)
		}
	}
}

func TestASweepHasOnlyTheOptionalParametersThatItNames(t *testing.T) {
	s := Must(parse("params: {dropout: 0, schedule: cosine}\ninclude: [{weight_decay: 0.1}]\nsplit: {validation: 0.2}\n" +
		"search: {stopping: {algorithm: halving, min_epochs: 20}}"))(t)
	var names []string
	for _, a := range s.Axes {
		if a.Optional {
			names = append(names, a.Name)
		}
	}
	// Halving's short trials must follow the schedule of the whole one.
	if !slices.Equal(names, []string{"weight_decay", "dropout", "schedule", "schedule_epochs"}) || s.Axis("schedule_epochs").Values[0] != "200" {
		t.Errorf("got %v", names)
	}
	b := newBench(t, blobs(30, 3))
	if b.trial("epochs: 1").ID != b.trial("epochs: 1, dropout: 0, shift: 0, imbalance: 1, optimizer: adam").ID {
		t.Error("a default changes the id")
	}
}
