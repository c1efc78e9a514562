package model

import (
	"errors"
	"math"
	"reflect"
	"testing"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// Its logits are 0 and the first feature, standardised; the second is constant.
var logistic = &Model{
	Data:   "hash",
	Scaler: pca.Scaler{Mean: []float64{1e9, 7}, Deviation: []float64{0.25, 0}},
	Network: mlp.Network{
		{In: 2, Out: 1, Weights: []float32{1, 5}, Activation: mlp.Linear},
		{In: 1, Out: 2, Weights: []float32{0, 1}, Bias: []float32{0, 0}, Activation: mlp.Linear},
	},
}

func TestScoreFillsAndScales(t *testing.T) {
	probabilities, predicted, err := logistic.Score([][]float64{{1e9 + 0.5, 100}, {math.NaN(), math.NaN()}, {1e9 - 0.25, 7}})
	Check(t, err)
	for i, z := range []float64{2, 0, -1} {
		if got, want := float64(probabilities[2*i+1]), 1/(1+math.Exp(-z)); math.Abs(got-want) > 1e-6 || (predicted[i] == 1) != (z > 0) {
			t.Errorf("row %d: got class %d with %v, want %v", i, predicted[i], got, want)
		}
	}
	if _, _, err := logistic.Score([][]float64{{1}}); err == nil {
		t.Error("scored a short row")
	}
}

func TestLoad(t *testing.T) {
	l := repotest.New(t)
	run := repotest.Run(1, &sweep.Spec{KeepModels: true})
	w := repotest.Workspace(t, l, run, "hash")
	Check(t, w.Save(t.Context(), "aa", &trial.Result{Status: trial.OK}, logistic.Bundle()))
	Check(t, w.Save(t.Context(), "bb", &trial.Result{Status: trial.OK}, artifacts.Bundle{"data": "hash"}))
	repotest.Upload(t, w)
	records := Must(l.Records(t.Context(), run, "hash"))(t)
	if got := Must(Load(t.Context(), records, "aa"))(t); !reflect.DeepEqual(got, logistic) {
		t.Errorf("got %+v", got)
	}
	for id, want := range map[string]error{"bb": artifacts.ErrDamaged, "cc": artifacts.ErrNotFound} {
		if _, err := Load(t.Context(), records, id); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", id, err, want)
		}
	}
}

func TestAWhitenedModelKeepsSmallDifferencesOfLargeSums(t *testing.T) {
	m := &Model{
		Scaler:  pca.Scaler{Mean: []float64{0, 0}, Deviation: []float64{1, 1}},
		Network: mlp.Network{{In: 2, Out: 1, Weights: []float32{1e5, -1e5}, Activation: mlp.LeakyReLU}, logistic.Network[1]}, Whitened: true,
	}
	probabilities, predicted, err := Must(Decode(m.Bundle()))(t).Score([][]float64{{3.00001, 3}, {3, 3.001}})
	Check(t, err)
	for i, z := range []float64{1, -1} {
		if got, want := float64(probabilities[2*i+1]), 1/(1+math.Exp(-z)); math.Abs(got-want) > 1e-6 || (predicted[i] == 1) != (z > 0) {
			t.Errorf("row %d: got class %d with %v, want %v", i, predicted[i], got, want)
		}
	}
}
