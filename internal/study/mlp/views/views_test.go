package views_test

import (
	"regexp"
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// along names the figures that each swept parameter has.
func along(params ...string) (names string) {
	for _, param := range params {
		for _, shown := range []string{"metric", "bias", "variance", "time"} {
			names += " " + shown + "-by-" + param
		}
	}
	return names
}

func TestOnlySweptAxesHaveFigures(t *testing.T) {
	const always = "conditioning confusion drift noise-gain parameter-shares pareto-front reliability roc spectrum " +
		"test-accuracy-by-epoch test-loss-by-epoch time-by-epoch train-loss-by-epoch "
	for params, want := range map[string]string{
		"": always + along("method"),
		"variance: [0.5, 1], freeze: [0, 2], subset: [0.2, 1], noise: [0, 9]": always + "bias-by-r variance-by-r heat-map parallel-coordinates pca-time-by-subset" +
			along("method", "variance", "freeze", "subset", "noise"),
		"method: raw-mlp, freeze: [1, 2], init: [he, xavier]": always + along("init"),
	} {
		lab.New(t, lab.Toy+"seeds: 3\nparams: {epochs: 4, "+params+"}").TrainAll().HasFigures("toy", want)
	}
}

func TestEachSweptParameterHasASentenceAndFigures(t *testing.T) {
	grid := lab.New(t, lab.Toy+"seeds: 3\nparams: {epochs: 2, method: [pcsinit-sub, raw-mlp], variance: [0.5, 1], freeze: [0, 2], subset: [0.3, 1]}")
	search := lab.New(t, lab.Toy+`seeds: 3
keep_models: false
search: {algorithm: sobol, configurations: 16, mode: rounds}
params: {epochs: 2, method: [pcsinit-sub, raw-mlp], variance: {min: 0.5, max: 1}, freeze: [0, 2], subset: {min: 0.3, max: 1}}`)
	for _, l := range []*lab.Lab{grid.TrainAll(), search.Search(search.Train)} {
		r := l.Report()
		s := r.Sections()[0]
		effects := r.Effects(s)
		if len(effects) != 4 {
			t.Fatalf("got %q", effects)
		}
		figures := map[string]report.Figure{}
		for _, f := range r.Figures(s) {
			figures[f.Name] = f
		}
		for i, param := range []string{"method", "variance", "freeze", "subset"} {
			sentence := regexp.MustCompile("^As " + param + " goes from .* accuracy .*, bias² .*, Brier variance .* and running time .*s( at both)?\\.$") // measured times may be equal
			if !sentence.MatchString(effects[i]) {
				t.Errorf("got %q", effects[i])
			}
			for shown, topic := range map[string]report.Topic{"bias": report.TopicBiasVariance, "variance": report.TopicBiasVariance, "time": report.TopicTime} {
				f := figures[shown+"-by-"+param]
				if f.Topic != topic {
					t.Fatalf("%s by %s has the topic %q", shown, param, f.Topic)
				}
				hasLine := f.Chart.Data().Marks[0].Line != ""
				if hasLine != (l == grid && param != "method") {
					t.Errorf("%s has a line: %v", f.Name, hasLine)
				}
			}
		}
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
