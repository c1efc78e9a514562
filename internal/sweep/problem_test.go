package sweep_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

func TestASearchOverNoiseRunsWithAWarning(t *testing.T) {
	const tpe = "search: {algorithm: tpe, configurations: 9}\n"
	for text, want := range map[string]struct {
		note     string
		problems bool
	}{
		tpe + "params: {noise: [0, 1]}":                   {"WARNING: noise sets the problem", true},
		tpe + "params: {noise: {min: 0, max: 1}}":         {"WARNING: noise sets the problem", false},
		"search: {stopping: {}}\nparams: {noise: [0, 1]}": {"halving cuts within each", true},
		"include: {method: pca-nn, noise: 1}":             {"[]", true},
	} {
		s := parse(t, heart+text)
		if !strings.Contains(fmt.Sprint(s.Notes), want.note) || s.SweepsProblems() != want.problems {
			t.Errorf("%s: the notes are %v, and the problems %v", text, s.Notes, s.SweptProblems().Names())
		}
	}
}

func TestNoSearchChoosesAmongOtherProblems(t *testing.T) {
	study := vocabulary.Studies[0]
	study.Params = slices.Clone(study.Params)
	for i := range study.Params {
		study.Params[i].Searchable = false
	}
	strict := vocabulary
	strict.Studies = []sweep.Study{study}
	for search, refused := range map[string]bool{
		"algorithm: tpe": true, "algorithm: gp": true, "race: true": true, "target: 0.9": true, "confirm: 2": true, "stopping: {algorithm: asha}": true,
		"algorithm: sobol": false, "stopping: {}": false,
	} {
		_, err := sweep.Parse("s.yaml", []byte(heart+"params: {noise: [0, 1]}\nsearch: {configurations: 5, "+search+"}"), strict)
		if refused != (err != nil) || refused && !strings.Contains(err.Error(), "since noise sets the problem") {
			t.Errorf("%s: got %v", search, err)
		}
	}
}

func TestRepeatsLeaveOneConfigurationForEachRank(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		values := rapid.SliceOfNDistinct(rapid.IntRange(1, 9), 2, 6, rapid.ID).Draw(r, "components")
		rank := rapid.IntRange(1, 10).Draw(r, "rank")
		list := strings.ReplaceAll(fmt.Sprint(values), " ", ", ")
		s := parse(r, fmt.Sprintf("%sparams: {method: [pcsinit, raw-mlp], components: %s}\nexclude: {method: raw-mlp, components: %d}", heart, list, values[0]))
		repeats := s.RepeatsAt(rank)
		kept := map[string]int{}
		left := 0
		for c := range s.Configs() {
			outcome := fmt.Sprint(c["method"], min(c.Int("components"), rank))
			kept[outcome]++
			if repeats.Has(c) {
				kept[outcome]--
				left++
			}
		}
		for outcome, count := range kept {
			if count != 1 || left != repeats.Count() {
				r.Fatalf("%s is trained %d times, and %d of %d are left out", outcome, count, left, repeats.Count())
			}
		}
	})
}

func TestIncludeSaysWhichParameterHasNoValue(t *testing.T) {
	_, err := sweep.Parse("s.yaml", []byte(heart+"include: {train_rows: 50}"), vocabulary)
	if err == nil || !strings.Contains(err.Error(), "no value of train_rows; give it one under `params`") {
		t.Errorf("got %v", err)
	}
}
