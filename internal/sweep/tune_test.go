package sweep_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

func TestUnfairTuningIsRefused(t *testing.T) {
	const rates = "params: {learning_rate: [0.1, 0.01], freeze: [1, 2], noise: [0, 1]}\n"
	const validated = rates + "split: {validation: 0.2}\n"
	for text, want := range map[string]string{
		rates + "tune: [learning_rate]":                                                   "3:7: `tune` chooses on validation rows and compares on test rows, and this sweep has no validation rows",
		validated + "tune: [learning_rate]\nmetric: test_loss":                            "cannot go by test_loss",
		validated + "tune: [learning_rat]":                                                `(did you mean "learning_rate"?)`,
		validated + "tune: [method]":                                                      "cannot choose among them",
		validated + "tune: [noise]":                                                       "noise sets the problem",
		validated + "tune: [epochs]":                                                      "nothing to tune in epochs",
		validated + "tune: {learning_rate: 1}":                                            "a single value",
		validated + "tune: [learning_rate, freeze]":                                       "pcsinit (noise 0) would have 4 candidates and pca-nn (noise 0) only 2",
		validated + "tune: learning_rate\nsearch: {}":                                     "leave out `search`",
		validated + "tune: learning_rate\nexclude: {method: raw-mlp, learning_rate: 0.1}": "raw-mlp (noise 0) only 1",
	} {
		if _, err := sweep.Parse("s.yaml", []byte(heart+text), vocabulary); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestTuningChangesNoTrialAndTakesInWhatDependsOnIt(t *testing.T) {
	const file = heart + "split: {validation: 0.2}\nparams: {init: [he, xavier], batch_size: {values: [8, 16], when: {init: he}}}\n"
	tuned := parse(t, file+"tune: [init, init]")
	if fmt.Sprint(tuned.Tune) != "[init batch_size]" || fmt.Sprint(ids(tuned, sweep.Data{})) != fmt.Sprint(ids(parse(t, file), sweep.Data{})) {
		t.Errorf("it tunes %v, or has other trials", tuned.Tune)
	}
}
