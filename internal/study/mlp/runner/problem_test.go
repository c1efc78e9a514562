package runner

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/model"
	"github.com/pcsweep/pcsweep/internal/repo"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
	"github.com/pcsweep/pcsweep/internal/trial"
)

func parse(keys string) (*sweep.Spec, error) {
	return sweep.Parse("s.yaml", []byte("datasets: [x.csv]\n"+keys), sweep.Vocabulary{Studies: []sweep.Study{declared.Study.Study}})
}

// store runs a trial and stores it, and goes on as another worker would.
func (b *bench) store(params string) (*trial.Result, artifacts.Bundle) {
	result, stored := b.run(params)
	w := b.runner.repo
	Check(b.t, w.Save(b.t.Context(), b.trial(params).ID, result, stored))
	repotest.Upload(b.t, w)
	b.runner = New(repotest.Workspace(b.t, w.Repo, repotest.Run(2, &sweep.Spec{}), b.data.Hash))
	return result, stored
}

func classSizes(table *dataset.Table, rows []int) []int {
	sizes := make([]int, table.Classes)
	for _, row := range rows {
		sizes[table.Labels[row]]++
	}
	return sizes
}

func within(some, all []int) bool {
	return !slices.ContainsFunc(some, func(row int) bool { return !slices.Contains(all, row) })
}

func TestHarderProblemsAreNestedAndSpareTheTestRows(t *testing.T) {
	table := blobs(600, 2)
	rapid.Check(t, func(rt *rapid.T) {
		seed := rapid.Int64Range(0, 99).Draw(rt, "seed")
		parts := Must(table.Split(sweep.Split{Test: 0.25, Validation: 0.2}, seed))(t) // 120 training rows of each class
		with := func(name string, value any) problem {
			p := newProblem(table, parts, sweep.Config{name: fmt.Sprint(value)}, seed)
			if !slices.Equal(p.parts.Test, parts.Test) || !slices.Equal(pick(p.labels, parts.Test), pick(table.Labels, parts.Test)) {
				rt.Fatalf("%s changed the test rows", name)
			}
			return p
		}

		wanted := rapid.IntRange(3, 300).Draw(rt, "rows")
		few := with(declared.TrainRows, wanted).parts.Train
		sizes := classSizes(table, few)
		if len(few) != wanted || slices.Max(sizes)-slices.Min(sizes) > 1 || !within(few, with(declared.TrainRows, wanted+7).parts.Train) {
			rt.Fatalf("%d rows were asked for, and the classes have %v", wanted, sizes)
		}

		skewed := with(declared.Imbalance, 9).parts
		if !slices.Equal(classSizes(table, skewed.Train), []int{120, 40, 13}) || !slices.Equal(classSizes(table, skewed.Validation), []int{30, 10, 3}) ||
			!within(skewed.Train, with(declared.Imbalance, 4).parts.Train) {
			rt.Fatalf("the classes have %v", classSizes(table, skewed.Train))
		}

		noisy := with(declared.LabelNoise, 0.2).labels
		noisier := with(declared.LabelNoise, 0.4).labels
		wrong := 0.0
		for row, label := range table.Labels {
			if noisy[row] != label {
				wrong++
			}
			if noisy[row] != label && noisier[row] != noisy[row] {
				rt.Fatalf("more noise changes the wrong label of row %d", row)
			}
		}
		if math.Abs(wrong-0.2*450) > 4*math.Sqrt(450*0.2*0.8) {
			rt.Fatalf("%v of 450 labels are wrong", wrong)
		}
	})
}

func TestProblemsDoNotShareTheirRows(t *testing.T) {
	b := newBench(t, blobs(90, 8))
	for _, params := range []string{"train_rows: 20", "imbalance: 5", "label_noise: 0.5", "train_rows: 500"} {
		b.run("epochs: 2")
		got, _ := b.run("epochs: 2, " + params)
		want, _ := newBench(t, blobs(90, 8)).run("epochs: 2, " + params)
		if !reflect.DeepEqual(without(got, "seconds"), without(want, "seconds")) || (got.Note != "") != (params == "train_rows: 500") {
			t.Errorf("%s: %v", params, got)
		}
	}
}

func TestAShiftRetrainsNothing(t *testing.T) {
	for _, table := range []*dataset.Table{blobs(90, 8), measured(90, 8)} {
		for _, method := range []string{"pcsinit", "zca-mlp", "kpcsinit"} {
			params := "method: " + method + ", epochs: 30, hidden_layers: 1, learning_rate: 0.02, kernel_features: 32, shift: "
			alone, _ := newBench(t, table).run(params + "2")
			inMemory := newBench(t, table)
			plain, plainModel := inMemory.run(params + "0")
			inStore := newBench(t, table)
			inStore.store(params + "0")
			for _, b := range []*bench{inMemory, inStore} {
				got, gotModel, err := b.attempt(t.Context(), params+"2", func(int, bool) { t.Errorf("%s was trained again", method) })
				Check(t, err)
				if !reflect.DeepEqual(without(got, "seconds"), without(alone, "seconds")) || !reflect.DeepEqual(gotModel, plainModel) {
					t.Errorf("%s: the result depends on where its training came from:\n%v\n%v", method, got.Values, alone.Values)
				}
			}
			if !(alone.Values["test_loss"].(float64) > plain.Values["test_loss"].(float64)) || alone.Epochs["test_loss"] != nil ||
				alone.Values["train_loss"] != plain.Values["train_loss"] {
				t.Errorf("%s: shifted %v, and plain %v", method, alone.Values, plain.Values)
			}
		}
	}
}

func TestAShiftMovesEachFeatureByItsDeviations(t *testing.T) {
	table := measured(90, 5)
	b := newBench(t, table)
	result, stored := b.run("method: linear, epochs: 20, learning_rate: 0.1, shift: 1.5")
	m := Must(model.Decode(stored))(t)
	steps := b.runner.last.shifted(make([]float32, 5), m.Scaler)
	var rows [][]float64
	var squares float64
	for i, row := range result.Predictions.Rows {
		moved := slices.Clone(table.Rows[row])
		for j := 1; j < len(moved); j++ {
			moved[j] += math.Copysign(1.5, float64(steps[j])) * m.Scaler.Deviation[j]
		}
		rows = append(rows, moved)
		miss := result.Predictions.Estimates[i] - table.Targets[row]
		squares += miss * miss
	}
	near(t, "estimates", result.Predictions.Estimates, Must(m.Estimate(rows))(t), 1e-4)
	near(t, "rmse", []float64{result.Values["test_rmse"].(float64)}, []float64{math.Sqrt(squares / float64(len(rows)))}, 1e-4)
}

func TestGPUTrainsOnceForAllShifts(t *testing.T) {
	device := openGPU(t)
	b := newBench(t, blobs(60, 5))
	var outcomes [3]outcome
	var assignments []repo.Assignment
	epochs := 0
	for i := range outcomes {
		shifted := b.trial(fmt.Sprint("method: kpcsinit, kernel_features: 16, hidden_layers: 1, epochs: 3, freeze: 1, shift: ", i))
		checkpoints := b.runner.repo.Checkpoints(shifted.ID, shifted.ID, 1<<60)
		checkpoints.Reached = func(int, bool) { epochs += i }
		assignments = append(assignments, repo.Assignment{Trial: shifted, Checkpoints: checkpoints, Done: outcomes[i].set})
	}
	Check(t, b.runner.RunTogether(t.Context(), device, &notedTurn{}, assignments))
	want, _ := newBench(t, blobs(60, 5)).run("method: kpcsinit, kernel_features: 16, hidden_layers: 1, epochs: 3, freeze: 1, shift: 2")
	near(t, "loss", []float64{outcomes[2].result.Values["test_loss"].(float64)}, []float64{want.Values["test_loss"].(float64)}, 1e-4)
	if epochs != 0 {
		t.Error("a shifted trial was trained")
	}
}
