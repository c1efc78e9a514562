package sweep_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// outcome shows a part of a sweep, or else why its file is refused.
func outcome(v sweep.Vocabulary, text string, show func(*sweep.Spec) string) string {
	s, err := sweep.Parse("s.yaml", []byte(text), v)
	if err != nil {
		return err.Error()
	}
	return show(s)
}

func TestATaskHasItsOwnMetricsAndParameters(t *testing.T) {
	v := sweep.Vocabulary{Studies: []sweep.Study{{
		Name:   "both",
		Params: []sweep.Param{{Name: "weighted", Type: table.Bool, Default: []string{"false"}, Task: sweep.Classification}},
		Metrics: []sweep.Metric{
			{Name: "test_accuracy", Goal: sweep.Max, Task: sweep.Classification},
			{Name: "test_rmse", Goal: sweep.Min, Task: sweep.Regression},
			{Name: "test_loss", Goal: sweep.Min},
		},
	}}}
	const (
		classes = "seeds: 1\ndatasets: [a.csv]\n"
		numbers = "seeds: 1\ndatasets: [{path: b.csv, task: regression}]\n"
		mixed   = "seeds: 1\ndatasets: [a.csv, {path: b.csv, task: regression}]\n"
	)
	show := func(s *sweep.Spec) string { return fmt.Sprintln(s.Metric, s.Goal, s.Trials(), s.Notes) }
	for text, want := range map[string]string{
		classes:                              "test_accuracy max 1 []",
		numbers:                              "test_rmse min 1 []",
		numbers + "split: {validation: 0.2}": "validation_rmse min",
		mixed + "params: {weighted: [true, false]}":     "test_loss min 3 [weighted has no effect on b: it applies only to classification]",
		numbers + "metric: test_accuracy":               `"b" has no test_accuracy, which is a metric of classification; choose among test_rmse, test_loss`,
		mixed + "metric: [test_loss, test_rmse]":        `"a" has no test_rmse`,
		numbers + `constraints: ["test_accuracy > 0"]`:  `"b" has no test_accuracy`,
		"datasets: [{path: a.csv, task: regresion}]":    `did you mean "regression"`,
		"datasets: [{path: a, task: classification}]\n": "test_accuracy",
	} {
		if got := outcome(v, text, show); !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}

	v.Studies[0].Metrics = v.Studies[0].Metrics[:2]
	if got := outcome(v, mixed, show); !strings.Contains(got, "no metric that all these data sets have") {
		t.Errorf("got %s", got)
	}
	if got := outcome(registry.Vocabulary(), "study: pcr\ndatasets: [{path: a.csv, task: classification}]", show); !strings.Contains(got, "pcr predicts numbers") {
		t.Errorf("got %s", got)
	}
}

func TestSeedsAreWholeRepeatsOfTheFolds(t *testing.T) {
	const five = heart + "split: {folds: 5}\n"
	show := func(s *sweep.Spec) string { return fmt.Sprintf("%d seeds, test %g", len(s.Seeds), s.Split.Test) }
	for text, want := range map[string]string{
		five:                                   "10 seeds, test 0.2",
		heart + "split: {folds: 4}":            "12 seeds, test 0.25",
		five + "seeds: {from: 5, to: 9}":       "5 seeds",
		five + "seeds: 7":                      "s.yaml:3:8: each seed tests on one of the 5 folds, so `seeds` must be a multiple of 5, such as 10",
		five + "seeds: [1, 2, 3, 4, 5]":        "the seeds 0 to 4 are the 5 folds of one shuffling",
		heart + "split: {folds: 5, test: 0.1}": "leave out `test` or `folds`",
		heart + "split: {folds: 5, seed: 1}":   "every trial the same test rows",
		heart + "split: {folds: 1}":            "folds must be a whole number from 2",
		"split: {folds: 5}\ndatasets: [{path: a.csv, test_path: b.csv}]": `"a" has a ` + "`test_path`",
	} {
		if got := outcome(registry.Vocabulary(), text, show); !strings.Contains(got, want) {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestFoldsAndAllRowsHaveTheirOwnIDs(t *testing.T) {
	all := parse(t, heart)
	all.Split.All = true
	var found []string
	for _, s := range []*sweep.Spec{parse(t, heart), parse(t, heart+"split: {test: 0.2}"), parse(t, heart+"split: {folds: 5}"), all} {
		found = append(found, ids(s, sweep.Data{})[0])
	}
	if slices.Sort(found); len(slices.Compact(found)) != 4 {
		t.Errorf("got %v", found)
	}
}
