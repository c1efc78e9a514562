package report_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/report"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// lab trains a sweep's trials without Temporal.
type lab struct {
	t      testing.TB
	ledger *ledger.Ledger
	run    *ledger.Run
	study  registry.Entry
	trials []sweep.Trial
	runner registry.Runner
}

func newLab(t testing.TB, file string) *lab {
	spec := Must(sweep.Parse("s.yaml", []byte(file), registry.Vocabulary()))(t)
	return labOf(t, file, spec, Must(registry.Find(spec.Study))(t))
}

func labOf(t testing.TB, file string, spec *sweep.Spec, study registry.Entry) *lab {
	l := &lab{
		t: t, ledger: &ledger.Ledger{Store: Must(artifacts.Open(t.TempDir()))(t)}, study: study,
		run: &ledger.Run{Run: protocol.Run{Project: "p", Name: spec.Name, ID: "1"}, Spec: spec, Source: file},
	}
	var infos []*dataset.Info
	for _, d := range spec.Datasets {
		table, info, err := (&dataset.Loader{DataDir: os.Getenv("PCSWEEP_DATA_DIR")}).Load(t.Context(), d, spec.Split)
		Check(t, errors.Join(err, l.ledger.SaveTable(t.Context(), info.Data.Hash, table)))
		for c := range spec.On(d.Variant()).Configs() {
			l.trials = append(l.trials, spec.TrialsOf(info.Data, c)...)
		}
		infos = append(infos, info)
	}
	Check(t, l.ledger.Submit(t.Context(), l.run, infos))
	l.runner = l.study.NewRunner(l.ledger, l.run, cache.New(1<<28))
	return l
}

func (l *lab) train(trial sweep.Trial) ledger.Result {
	result, _, err := l.runner.Run(l.t.Context(), trial, l.ledger.Checkpoints(l.run, trial.ID, trial.ID, time.Hour))
	Check(l.t, err)
	return result
}

func (l *lab) save(trial sweep.Trial, result ledger.Result) {
	Must(l.ledger.Save(l.t.Context(), l.run, trial.ID, ledger.Stored{}, result, nil))(l.t)
}

func (l *lab) trainAll() *lab {
	for _, trial := range l.trials {
		l.save(trial, l.train(trial))
	}
	return l
}

func (l *lab) report() *report.Report {
	tables := Must(analysis.Open(l.t.Context(), l.ledger, l.run, l.study.Study, report.Tables(l.study.Study)...))(l.t)
	defer tables.Close()
	return Must(report.Load(l.t.Context(), l.ledger, l.run, l.study.Study, tables))(l.t)
}

func (l *lab) page() string {
	var page bytes.Buffer
	Check(l.t, l.report().WriteHTML(&page))
	return page.String()
}

func (l *lab) says(wanted ...string) {
	l.t.Helper()
	text := html.UnescapeString(regexp.MustCompile(`(?s)<svg.*?</svg>|<[^>]*>`).ReplaceAllString(l.page(), ""))
	for _, want := range wanted {
		if !strings.Contains(text, want) || strings.Contains(l.page(), "NaN,") || strings.Contains(strings.ReplaceAll(text, "isNaN", ""), "NaN") {
			l.t.Fatalf("want %q and no NaN in\n%s", want, text)
		}
	}
}

// figures writes the figures, checks the files, and returns their names.
func (l *lab) figures() (names []string) {
	dir := l.t.TempDir()
	Must(l.report().WriteFigures(dir))(l.t)
	for _, path := range Must(filepath.Glob(filepath.Join(dir, "*.svg")))(l.t) {
		decoder := xml.NewDecoder(bytes.NewReader(Must(os.ReadFile(path))(l.t)))
		for _, err := decoder.Token(); !errors.Is(err, io.EOF); _, err = decoder.Token() {
			Check(l.t, err)
		}
		if pdf := Must(os.ReadFile(strings.TrimSuffix(path, "svg") + "pdf"))(l.t); !bytes.HasPrefix(pdf, []byte("%PDF")) {
			l.t.Errorf("%s has no PDF", path)
		}
		names = append(names, strings.TrimSuffix(filepath.Base(path), ".svg"))
	}
	return names
}

const toy = "datasets: [{name: toy, generate: ssin, rows: 120, features: 5}]\n"

func TestOnlySweptAxesHaveFigures(t *testing.T) {
	const always = "conditioning drift noise-gain parameter-shares pareto-front spectrum test-accuracy-by-epoch test-loss-by-epoch time-by-epoch train-loss-by-epoch "
	for params, want := range map[string]string{
		"": always,
		"variance: [0.5, 1], freeze: [0, 2], subset: [0.2, 1], noise: [0, 9]": always + "bias-by-r variance-by-r heat-map parallel-coordinates " +
			"metric-by-variance metric-by-freeze metric-by-subset metric-by-noise pca-time-by-subset",
		"method: raw-mlp, freeze: [1, 2], init: [he, xavier]": always + "metric-by-init",
	} {
		got := newLab(t, toy+"seeds: 3\nparams: {epochs: 4, "+params+"}").trainAll().figures()
		wanted := strings.Fields(strings.ReplaceAll(" "+strings.TrimSpace(want), " ", " toy-"))
		if slices.Sort(wanted); !slices.Equal(slices.Sorted(slices.Values(got)), wanted) {
			t.Errorf("%s\n got %v\nwant %v", params, got, wanted)
		}
	}
}

func TestFindings(t *testing.T) {
	for gap, want := range map[float64]string{
		0.2:   "It leads the runner-up, pca-nn, by 0.2 (corrected interval 0.",
		0.016: "The 10 seeds cannot tell it from the runner-up, pca-nn: its lead is 0.016", // significant, were it not corrected
	} {
		l := newLab(t, toy+"params: {epochs: 2, method: [pcsinit, pca-nn]}")
		for _, trial := range l.trials {
			result := l.train(trial)
			if result["test_accuracy"] = 0.7; trial.Params["method"] == "pcsinit" {
				result["test_accuracy"] = 0.7 + gap + 0.02*float64(trial.Seed%2*2-1)*0.7
			}
			l.save(trial, result)
		}
		l.says("toy: pcsinit ranks first", want, "A winner picked on test rows is optimistic", "majority-class rate", l.trials[0].Data)
	}
	newLab(t, toy+"seeds: 1\nparams: {epochs: 2, variance: [0.5, 1]}").trainAll().says("There is one seed, so there are no intervals", "on one seed")
	newLab(t, toy+"seeds: 2\nsplit: {validation: 0.2}\nparams: {epochs: 1}").trainAll().says("ranked by validation accuracy", "with a test accuracy of")
}

func TestUnfinishedAndTroubledRuns(t *testing.T) {
	l := newLab(t, toy+"seeds: 2\nparams: {epochs: 3, learning_rate: [1e30, 0.01, 100], freeze: [1, 2], variance: [0.9, 0.1]}")
	l.says("No trial has finished", "covers 0 of 108 trials")
	l.save(l.trials[0], l.train(l.trials[0]))
	l.save(l.trials[1], ledger.Result{"status": ledger.Failed, "error": "out of <luck>"})
	l.says("No trial has finished", "1 trial diverged and 1 failed", "not finite after epoch", "out of <luck>")
	for i, trial := range l.trials[2:] {
		if l.save(trial, l.train(trial)); i%26 == 0 {
			l.says("ranks first", fmt.Sprintf("covers %d of 108 trials", i+3))
		}
	}
	if len(l.figures()) < 15 {
		t.Errorf("got only %v", l.figures())
	}
}

func TestNamesStayOutOfPaths(t *testing.T) {
	l := newLab(t, `seeds: 1
params: {epochs: 1, method: pca-nn}
datasets: [{name: ../../x, generate: ssin, rows: 50}, {name: X, generate: ssin, rows: 51}, {name: "<>", generate: ssin, rows: 52}]`).trainAll()
	names := l.figures()
	for _, want := range []string{"x-drift", "X2-drift", "3-drift"} {
		if !slices.Contains(names, want) {
			t.Errorf("no %s in %v", want, names)
		}
	}
}
