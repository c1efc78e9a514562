package views_test

import (
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
)

func TestOnlySweptAxesHaveFigures(t *testing.T) {
	const always = "conditioning drift noise-gain parameter-shares pareto-front spectrum test-accuracy-by-epoch test-loss-by-epoch time-by-epoch train-loss-by-epoch "
	for params, want := range map[string]string{
		"": always,
		"variance: [0.5, 1], freeze: [0, 2], subset: [0.2, 1], noise: [0, 9]": always + "bias-by-r variance-by-r heat-map parallel-coordinates " +
			"metric-by-variance metric-by-freeze metric-by-subset metric-by-noise pca-time-by-subset",
		"method: raw-mlp, freeze: [1, 2], init: [he, xavier]": always + "metric-by-init",
	} {
		lab.New(t, lab.Toy+"seeds: 3\nparams: {epochs: 4, "+params+"}").TrainAll().HasFigures("toy", want)
	}
}

func timed(accuracy float64) *trial.Result {
	return &trial.Result{
		Status: trial.OK,
		Values: map[string]any{"test_accuracy": accuracy, "hardware": "a", "pca_seconds": 10.0, "frozen_epochs": int64(1)},
		Epochs: map[string][]float64{"train_seconds": {1, 3, 5}, "test_accuracy": {0.1, accuracy - 0.005, accuracy}},
	}
}

func TestTimesAreNotPooledOverHardware(t *testing.T) {
	rows := lab.New(t, lab.Toy+"seeds: 3\nparams: {method: [pcsinit, pca-nn]}").SaveAll(func(tr sweep.Trial) *trial.Result {
		result := timed(0.8)
		switch {
		case tr.Params["method"] == "pca-nn":
			result.Values["frozen_epochs"] = int64(3)
		case tr.Seed == 1:
			result = timed(0.7)
		case tr.Seed == 2:
			result.Values["hardware"] = "b"
			result.Values["pca_seconds"] = 100.0
		}
		return result
	}).Table("running_time")
	const want = "a 2 10 1 2 15 13 1; b 1 100 1 2 105 103 1; a 3 10 1.67 <nil> 15 13 3"
	got := rows.Show("hardware", "seeds", "pca_seconds", "frozen_epoch_seconds", "unfrozen_epoch_seconds", "total_seconds", "seconds_to_baseline", "seeds_reached")
	if got != want {
		t.Errorf("got %s", got)
	}
}
