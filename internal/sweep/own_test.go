package sweep_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestOwnParamsGiveTheTrialsOfASweepWithThoseValues(t *testing.T) {
	choices := [][]string{
		{"variance: [0.5, 0.9]", "components: [2, 3]", "variance: 0.8"},
		{"method: [pcsinit-sub, raw-mlp]", "method: pcsinit"},
		{"noise: 0.5", "noise: {from: 0, to: 1, count: 3}"},
		{"freeze: [1, 2]", "freeze: 30"},
	}
	rapid.Check(t, func(t *rapid.T) {
		var shared, own, merged []string
		for _, forms := range choices {
			draw := rapid.SampledFrom(append([]string{""}, forms...))
			first, second := draw.Draw(t, "shared"), draw.Draw(t, "own")
			if shared, own = append(shared, first), append(own, second); second == "" {
				second = first
			}
			merged = append(merged, second)
		}
		params := func(entries []string) string {
			return "params: {" + strings.Join(slices.DeleteFunc(entries, func(e string) bool { return e == "" }), ", ") + "}"
		}
		lines := []string{fmt.Sprintf("datasets: [ionosphere, {from: heart, %s}]", params(own)), params(shared)}
		s := &sweep.Spec{}
		Check(t, json.Unmarshal(Must(json.Marshal(parse(t, strings.Join(rapid.Permutation(lines).Draw(t, "order"), "\n"))))(t), s))
		plain, changed := parse(t, heart+lines[1]), parse(t, heart+params(merged))
		for i, want := range []*sweep.Spec{plain, changed} {
			if got := ids(s.On(s.Datasets[i].Variant()), sweep.Data{}); !slices.Equal(got, ids(want, sweep.Data{})) {
				t.Fatalf("data set %d of %q has other trials", i, lines)
			}
		}
		if s.Trials() != plain.Trials()+changed.Trials() {
			t.Fatalf("%q has %d trials", lines, s.Trials())
		}
	})
}

func TestOwnParamsAreChecked(t *testing.T) {
	for text, want := range map[string]string{
		"{nois: 1}}]":                      `unknown parameter "nois" (did you mean "noise"?)`,
		"{noise: -1}}]":                    "noise must be at least 0",
		"{variance: 0.9, components: 3}}]": "not both",
		"{noise: {min: 0, max: 1}}}]":      "a distribution goes under the sweep's",
		"3}]":                              "expected a mapping of parameters",
		"&p {freeze: {from: 0, to: 500000}}}, {from: ionosphere, params: *p}]": "values in all",
		"{epochs: 50}}]\nsearch: {stopping: {min_epochs: 5}}":                  "the same epochs for all data sets",
	} {
		if _, err := sweep.Parse("s.yaml", []byte("datasets: [{from: heart, params: "+text), vocabulary); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", text, err, want)
		}
	}
	if s := parse(t, "datasets: [{from: heart, params: {freeze: 3, method: raw-mlp}}]"); len(s.Notes) != 1 {
		t.Errorf("an idle parameter gave the notes %q", s.Notes)
	}
}
