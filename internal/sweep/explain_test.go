package sweep_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestExplainIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"explain: shap":                                         "2:10: explain takes true, false, or a mapping",
		"explain: {row: 5}":                                     `unknown explain key "row" (did you mean "rows"?)`,
		"explain: {rows: 0}":                                    "rows must be a whole number from 1",
		"explain: {explainers: [shapp]}":                        `unknown explainer "shapp" (did you mean "shap"?)`,
		"explain: {datasets: haert}":                            `the sweep has no data set "haert" (did you mean "heart"?)`,
		"explain: {seeds: 3}\nseeds: 2":                         `the sweep has no seed "3" (choose from 0, 1)`,
		"explain: {methods: pca-nn}\nparams: {method: zca-mlp}": `the sweep has no method "pca-nn" (choose from zca-mlp)`,
		"explain: {params: {freeze: 7}}":                        `the sweep has no freeze "7" (choose from 30)`,
		"explain: true\nkeep_models: false":                     "`keep_models: false`",
		"split: {seed: -1}":                                     "seed must be a whole number from 0",
	} {
		if _, err := sweep.Parse("s.yaml", []byte(heart+text), vocabulary); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
	plain := mlp.Study.Study
	plain.Explainers = nil
	if err := parse(t, heart).Explainable(plain); err == nil || !strings.Contains(err.Error(), "has no models to explain") {
		t.Errorf("a study without explainers gave %v", err)
	}
	if e := parse(t, heart+"explain: no\nkeep_models: false").Explain; e != nil {
		t.Errorf("got %+v", e)
	}
}

func TestFlagsAndFileAskAlike(t *testing.T) {
	const grid = heart + "params: {freeze: [0, 30]}\n"
	rapid.Check(t, func(t *rapid.T) {
		rows, seed := rapid.IntRange(1, 1000).Draw(t, "rows"), rapid.IntRange(0, 9).Draw(t, "seed")
		method := rapid.SampledFrom([]string{"pcsinit", "pca-nn"}).Draw(t, "method")
		want := parse(t, fmt.Sprintf("%sexplain: {local: 1, rows: %d, seeds: %d, methods: %s, params: {freeze: 3e1}}", grid, rows, seed, method))
		got := Must(parse(t, grid+"explain: {local: 1, rows: 7, methods: raw-mlp}").ExplainWith(mlp.Study.Study, []sweep.Flag{
			{Key: "rows", Values: []string{fmt.Sprint(rows)}},
			{Key: "seeds", Values: []string{fmt.Sprint(seed)}},
			{Key: "methods", Values: []string{method}},
			{Key: "params.freeze", Values: []string{"30"}},
		}))(t)
		selected := 0
		for c := range want.Configs() {
			selected += len(slices.DeleteFunc(want.TrialsOf(sweep.Data{}, c), func(trial sweep.Trial) bool { return !got.Selects("heart", trial) }))
		}
		if !reflect.DeepEqual(got, want.Explain) || selected != 1 {
			t.Fatalf("got %+v, which selects %d trials; want %+v", got, selected, want.Explain)
		}
	})
}

func TestASplitSeedGivesOtherTrialsOneBasis(t *testing.T) {
	for _, data := range []sweep.Data{{Hash: "h"}, {Hash: "h", OwnTest: true}} {
		var all []string
		for text, want := range map[string]int{"": 10, "split: {seed: 0}": 1, "split: {seed: 1}": 1} {
			s, bases := parse(t, heart+text), map[string]bool{}
			for c := range s.Configs() {
				for _, trial := range s.TrialsOf(data, c) {
					bases[mlp.Basis(trial)] = true
				}
			}
			if all = append(all, ids(s, data)...); len(bases) != want {
				t.Errorf("%q has %d bases", text, len(bases))
			}
		}
		if slices.Sort(all); len(slices.Compact(all)) != 3*60 {
			t.Error("sweeps with different splits share a trial")
		}
	}
}
