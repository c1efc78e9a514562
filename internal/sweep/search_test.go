package sweep_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

func TestBadSearchesAreRefused(t *testing.T) {
	const tpe = "search: {algorithm: tpe, configurations: 9}\n"
	for text, want := range map[string]string{
		"params: {noise: {min: 0, max: 1}}":               "2:18: noise is a distribution, which a grid cannot span",
		"search: {algorithm: tep}":                        `(did you mean "tpe"?)`,
		"search: {algorithm: sobol}":                      "sobol needs `configurations`",
		"search: tpe":                                     "expected a mapping of search keys",
		"search: {algorithm: tpe, configurations: 20000}": "at most 10000",
		"search: {algorithm: random, configurations: 200000}\nparams: {noise: {min: 0, max: 1}, variance: {min: 0.5, max: 1}}": "the limit is",
		tpe + "params: {noise: {min: 1, max: 1}}":                                           "a `max` above it",
		tpe + "params: {method: pca-nn, noise: {min: 1, max: 1.00002}}":                     "too narrow",
		tpe + "params: {noise: {max: 1}}":                                                   "needs `min`",
		tpe + "params: {noise: {min: 0, max: 1, log: true}}":                                "a `min` above 0",
		tpe + "params: {noise: {min: 0, max: 1, step: 2}}":                                  `unknown distribution key "step"`,
		tpe + "params: {noise: [{min: 0, max: 1}, 2]}":                                      "outside any list",
		tpe + "params: {freeze: {min: 0.5, max: 9}}":                                        "freeze must be a whole number",
		tpe + "params: {variance: {min: 0.5, max: 9}}":                                      "at most 1",
		tpe + "params: {init: {min: he, max: xavier}}":                                      "init is not a number",
		tpe + "metric: test_accuracy":                                                       "must not be steered by test rows",
		tpe + "split: {validation: 0}":                                                      "must not be steered by test rows",
		"search: {stopping: {min_epochs: 200}}":                                             "must be below epochs",
		"search: {stopping: {factor: 1}}":                                                   "factor must be",
		"search: {stopping: {}}\nparams: {epochs: [20, 30]}":                                "one value of epochs",
		"search: {stopping: {algorithm: asah}}":                                             `(did you mean "asha"?)`,
		"search: {mode: rounds, stopping: {algorithm: asha}}":                               "depends on timing",
		"search: {stopping: {algorithm: median}}\nmetric: validation_balanced_accuracy":     "known only once a trial has ended",
		"search: {stopping: {algorithm: pbt}}":                                              "nothing to change",
		"search: {stopping: {algorithm: pbt, perturb: init}}\nparams: {init: [he, xavier]}": `cannot change "init"`,
		"search: {time: 1h, stopping: {algorithm: pbt}}":                                    "no `time` or `target`",
		"search: {stopping: {perturb: noise}}":                                              "goes with `algorithm: pbt`",
		"search: {race: true, stopping: {}}":                                                "does not go with `race`",
		"search: {time: soon}":                                                              "time must be a time above 0",
		"search: {target: .nan}":                                                            "is not a number",
		"search: {mode: sync}":                                                              `unknown mode "sync" (choose from`,
		"search: {race: true}\nparams: {noise: {from: 0, to: 1, count: 5000}}":              "or set `mode: rounds`",
		"search: {start: {learning_rate: 0.5}}":                                             "never has the value 0.5",
		"search: {start: {method: raw-mlp, freeze: 30}}":                                    "no configuration with these values",
		"search: {start: {method: [raw-mlp, pcsinit]}}":                                     "one value in each",
		"search: {algorithm: auto, start: {noise: 2}}\nparams: {noise: {min: 0, max: 1}}":   "searched from 0 to 1",
		"search: {race: true}\nmetric: [validation_loss, r]":                                "judge by one metric",
		tpe + "metric: [validation_loss, test_accuracy]":                                    "must not be steered by test rows",
		tpe + "constraints: [test_loss < 1]":                                                "must not be steered by test rows",
		"metric: [test_loss, test_loss]":                                                    "named twice",
		"metric: [test_loss, train_second]":                                                 `(did you mean "train_seconds"?)`,
		"metric: [test_loss, r]\ngoal: min":                                                 "one goal for each metric",
		"metric: [test_loss, r]\ngoal: [min, least]":                                        `unknown goal "least"`,
		"metric: [test_loss, validation_loss]":                                              "needs validation rows",
		"metric: []":                                                                        "a single value",
		"constraints: [r = 3]":                                                              "a constraint is a metric",
		"constraints: [{r: 3}]":                                                             "a constraint is a metric",
		"constraints: [r <= 3ms]":                                                           `"3ms" is not a number`,
	} {
		if _, err := sweep.Parse("s.yaml", []byte(heart+text), vocabulary); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestSearchDefaultsAndWarnings(t *testing.T) {
	s := parse(t, heart+"search: {algorithm: random, configurations: 500, stopping: {}}\nparams: {freeze: {min: 1, max: 10}}")
	if got := fmt.Sprintln(s.Trials(), s.Metric, s.Split, s.Rungs(), s.Notes); got != "330 validation_accuracy test=0.3 validation=0.2 [10 30 90 200] []\n" {
		t.Errorf("got %s", got)
	}
	for freeze, warns := range map[string]bool{"[0, 30]": false, "[5, 9, 10]": false, "[10, 30]": true, "{min: 0, max: 11}": true} {
		s := parse(t, heart+"search: {algorithm: sobol, configurations: 5, stopping: {}}\nparams: {freeze: "+freeze+"}")
		if (s.Notes != nil) != warns {
			t.Errorf("freeze %s: notes %v", freeze, s.Notes)
		}
	}
}

func TestOnlyReleasedSearchesDefaultToRounds(t *testing.T) {
	for search, async := range map[string]bool{
		"algorithm: tpe": false, "algorithm: sobol, stopping: {}": false, "algorithm: sobol": false, "algorithm: gp, mode: rounds": false,
		"algorithm: auto": true, "algorithm: gp": true, "algorithm: tpe, mode: async": true, "algorithm: tpe, stopping: {algorithm: asha}": true, "race: true": true,
	} {
		if s := parse(t, heart+"search: {configurations: 5, "+search+"}"); s.Search.Async != async {
			t.Errorf("%s: async is %v", search, s.Search.Async)
		}
	}
}

func TestAConstraintHoldsAtItsLimitUnlessItIsStrict(t *testing.T) {
	tenth := 0.1
	mean := (tenth + tenth + tenth) / 3
	for text, want := range map[string]bool{"r <= 0.1": true, "r >= 0.1": true, "r < 0.1": false, "r > 0.1": false, "r≥1e-2": true, "r <= 0.0999": false} {
		c := parse(t, heart+"constraints: "+text).Constraints[0]
		if got := c.Excess(mean) <= 0; got != want || c.Excess(math.NaN()) <= 0 {
			t.Errorf("%s: got %v", text, got)
		}
	}
	for text, want := range map[string]bool{"r <= 0": true, "r < 0": false} {
		if got := parse(t, heart+"constraints: "+text).Constraints[0].Excess(0) <= 0; got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestAnyDrawnValueCanBeExplained(t *testing.T) {
	s := parse(t, heart+"search: {algorithm: sobol, configurations: 5}\nparams: {noise: {min: 0, max: 1}}\nexplain: {params: {noise: 0.250}}")
	if got := fmt.Sprint(s.Explain.Params); got != "map[noise:[0.25]]" {
		t.Errorf("got %s", got)
	}
}
