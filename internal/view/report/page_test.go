package report_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
)

func captured(pattern, page string) (texts []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		texts = append(texts, match[1])
	}
	return texts
}

func TestThePageOpensWithTheAnswerAndClosesWithTimings(t *testing.T) {
	l := lab.New(t, lab.Toy+`seeds: 2
keep_models: false
search: {algorithm: sobol, configurations: 6, mode: rounds}
params: {epochs: 2, method: pcsinit, variance: {min: 0.5, max: 1}}`)
	l.Search(func(tr sweep.Trial) *trial.Result {
		if tr.Params.Float("variance") < 0.65 {
			return failed("out of luck")
		}
		return l.Train(tr)
	})
	page := l.Page()
	want := []string{"Leaderboard", "Learning curves", "Parameters", "Search", "Bias and variance", "Diagnostics", "Diverged and failed trials", "Timings"}
	if got := captured(`<h2>(.*?)</h2>`, page); !slices.Equal(got, want) {
		t.Errorf("the headings are %q", got)
	}
	if !regexp.MustCompile(`(?s)ranks first.*As variance goes.*<nav.*<h2>Leaderboard`).MatchString(page) {
		t.Error("the answer, the parameter's sentence and the contents should come first")
	}
	links := captured(`<li><a href="#(.*?)">`, page)
	if parts := captured(`<section id="(.*?)">`, page); len(links) != len(want) || !slices.Equal(links, parts) {
		t.Errorf("the contents lead to %q, and the parts are %q", links, parts)
	}
}

func TestTheTimingsOfAllDataSetsComeLast(t *testing.T) {
	const datasets = "datasets: [{name: a, generate: ssin, rows: 50}, {name: b, generate: ssin, rows: 51}]\n"
	page := lab.New(t, datasets+"seeds: 1\nparams: {epochs: 1, method: pca-nn}").TrainAll().Page()
	want := []string{"a: leaderboard", "a: learning curves", "a: diagnostics", "b: leaderboard", "b: learning curves", "b: diagnostics", "a: timings", "b: timings"}
	if got := captured(`<h2>(.*?)</h2>`, page); !slices.Equal(got, want) {
		t.Errorf("the headings are %q", got)
	}
}
