package sweep_test

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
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
		tpe + "params: {noise: {min: 1, max: 1}}":                       "a `max` above it",
		tpe + "params: {method: pca-nn, noise: {min: 1, max: 1.00002}}": "too narrow",
		tpe + "params: {noise: {max: 1}}":                               "needs `min`",
		tpe + "params: {noise: {min: 0, max: 1, log: true}}":            "a `min` above 0",
		tpe + "params: {noise: {min: 0, max: 1, step: 2}}":              `unknown distribution key "step"`,
		tpe + "params: {noise: [{min: 0, max: 1}, 2]}":                  "outside any list",
		tpe + "params: {freeze: {min: 0.5, max: 9}}":                    "freeze must be a whole number",
		tpe + "params: {variance: {min: 0.5, max: 9}}":                  "at most 1",
		tpe + "params: {init: {min: he, max: xavier}}":                  "init is not a number",
		tpe + "metric: test_accuracy":                                   "must not be steered by test rows",
		tpe + "split: {validation: 0}":                                  "must not be steered by test rows",
		"search: {stopping: {min_epochs: 200}}":                         "must be below epochs",
		"search: {stopping: {factor: 1}}":                               "factor must be",
		"search: {stopping: {}}\nparams: {epochs: [20, 30]}":            "one value of epochs",
		"search: {stopping: {algorithm: median}}":                       `unknown algorithm "median"`,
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

// searchOut answers a search to its end. stumble may lose part of a round, and passes the state through the store's form.
func searchOut(t *rapid.T, s *sweep.Spec, stumble bool) (trace sweep.Trace) {
	for waiting := s.Advance(&trace, sweep.Variant{}); waiting != nil; waiting = s.Advance(&trace, sweep.Variant{}) {
		if stumble {
			waiting = rapid.Permutation(waiting).Draw(t, "order")[:rapid.IntRange(1, len(waiting)).Draw(t, "answered")]
		}
		for _, i := range waiting {
			c := &trace.Candidates[i]
			loss := math.Abs(math.Log(c.Params.Float("learning_rate")/0.01)) / float64(trace.Rung+1)
			if c.Params["method"] == "zca-mlp" {
				loss = sweep.Lost
			}
			c.Losses = append(c.Losses, loss)
		}
		if stored := Must(json.Marshal(trace))(t); stumble {
			trace = sweep.Trace{}
			Check(t, json.Unmarshal(stored, &trace))
		}
	}
	return trace
}

func TestASearchFollowsFromItsResultsAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		algorithm, rate := rapid.SampledFrom([]string{"grid", "random", "sobol", "tpe"}).Draw(t, "algorithm"), "[0.1, 0.001, 0.01]"
		if algorithm != "grid" && rapid.Bool().Draw(t, "continuous") {
			rate = "{min: 1e-4, max: 1, log: true}"
		}
		s := parse(t, heart+fmt.Sprintf("seeds: 1\nsearch: {algorithm: %s, configurations: %d, seed: %d%s}\nparams: {method: [pcsinit, raw-mlp, zca-mlp], freeze: [9, 0], learning_rate: %s}",
			algorithm, rapid.IntRange(1, 25).Draw(t, "configurations"), rapid.IntRange(0, 99).Draw(t, "seed"), rapid.SampledFrom([]string{"", ", stopping: {}"}).Draw(t, "stopping"), rate))
		trace, seen := searchOut(t, s, false), map[string]bool{}
		if !reflect.DeepEqual(trace, searchOut(t, s, true)) {
			t.Fatal("the order of results changed the search")
		}
		for _, c := range trace.Candidates {
			_, hasFreeze := c.Params["freeze"]
			lost := c.Params["method"] == "zca-mlp"
			if seen[s.ConfigID("d", c.Params)] = true; hasFreeze != (c.Params["method"] == "pcsinit") || lost && len(c.Losses) > 1 || c.Stopped == (len(c.Losses) == len(s.Rungs())) {
				t.Fatalf("got %+v", c)
			}
		}
		if len(seen) != s.Trials() || len(seen) != len(trace.Candidates) {
			t.Fatalf("%d candidates, %d distinct, and %d trials announced", len(trace.Candidates), len(seen), s.Trials())
		}
	})
}

func TestAnyDrawnValueCanBeExplained(t *testing.T) {
	s := parse(t, heart+"search: {algorithm: sobol, configurations: 5}\nparams: {noise: {min: 0, max: 1}}\nexplain: {params: {noise: 0.250}}")
	if got := fmt.Sprint(s.Explain.Params); got != "map[noise:[0.25]]" {
		t.Errorf("got %s", got)
	}
}
