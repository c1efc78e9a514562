package sweep_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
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

func TestNotesHeedOwnParams(t *testing.T) {
	const halving = "search: {stopping: {min_epochs: 2}}\n"
	for text, want := range map[string]string{
		halving + "datasets: [{from: heart, params: {freeze: [10, 20]}}]":                      "the first cut",
		halving + "datasets: [{from: heart, params: {freeze: 0}}]\nparams: {freeze: [10, 20]}": "",
		"baseline: pca-nn\ndatasets: [ionosphere, {from: heart, params: {method: [pcsinit]}}]": "heart: the baseline",
	} {
		if notes := strings.Join(parse(t, text).Notes, "\n"); !strings.HasPrefix(notes, want) || want == "" && notes != "" {
			t.Errorf("%q gave the notes %q, want %q", text, notes, want)
		}
	}
}

func TestACommandsParameterTakesItsTypeFromAllItsValues(t *testing.T) {
	const command = "study: command\ncommand: [x]\nmetric: m\nparams: {x: [1, 2]}\ndatasets: [ionosphere, {from: heart, params: "
	read := func(own string) (*sweep.Spec, error) {
		return sweep.Parse("s.yaml", []byte(command+own+"}]"), registry.Vocabulary())
	}
	for own, want := range map[string]table.Type{"3": table.Int, "0.5": table.Float, "auto": table.Text} {
		if s := Must(read("{x: " + own + "}"))(t); s.Axis("x").Type != want || !slices.Equal(s.Values("x"), []string{"1", "2", own}) {
			t.Errorf("%s gave the type %v and the values %q", own, s.Axis("x").Type, s.Values("x"))
		}
	}
	if _, err := read("{y: 1}"); err == nil || !strings.Contains(err.Error(), "the sweep's `params` too") {
		t.Errorf("a parameter of one data set alone gave %v", err)
	}
}

func TestNarrowingASweepNarrowsWhatItExplains(t *testing.T) {
	const text = "datasets: [heart, ionosphere, b.csv]\nexplain: {datasets: [heart, b]}"
	some, none := parse(t, text), parse(t, text)
	Check(t, errors.Join(some.Only([]string{"ionosphere", "b"}), none.Only([]string{"ionosphere"})))
	if !slices.Equal(some.Explain.Datasets, []string{"b"}) || none.Explain != nil || len(none.Notes) != 1 {
		t.Errorf("explains %v, and %v with the notes %q", some.Explain, none.Explain, none.Notes)
	}
}
