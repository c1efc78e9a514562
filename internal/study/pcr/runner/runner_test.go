package runner_test

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/study/pcr/runner"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
	"github.com/pcsweep/pcsweep/internal/trial"
)

func parse(file string) (*sweep.Spec, error) {
	return sweep.Parse("s.yaml", []byte(file), registry.Vocabulary())
}

// bench holds the trials of a sweep's first data set. Its line.csv has y = 3a − 2b + 5.
type bench struct {
	t      *testing.T
	repo   *repo.Repo
	run    *repo.Run
	info   *dataset.Info
	trials []sweep.Trial
}

func load(t *testing.T, spec *sweep.Spec, csv string) (*dataset.Table, *dataset.Info, error) {
	dir := t.TempDir()
	Check(t, os.WriteFile(filepath.Join(dir, "line.csv"), []byte(csv), 0o600))
	return (&dataset.Loader{Base: dir}).Load(t.Context(), spec.Datasets[0], spec.Split)
}

func line(intercept int) string {
	csv := "a,b,c,y\n"
	for i := range 40 {
		a, b := i*7%11, i*i%13
		csv += fmt.Sprintf("%d,%d,%d,%d\n", a, b, i*5%17, 3*a-2*b+intercept)
	}
	return csv
}

func newBench(t *testing.T, file string) *bench {
	spec := Must(parse("study: pcr\n" + file))(t)
	table, info, err := load(t, spec, line(5))
	Check(t, err)
	b := &bench{t: t, repo: repotest.New(t), run: repotest.Run(1, spec), info: info}
	Check(t, b.repo.SaveTable(t.Context(), info.Data.Hash, table))
	for c := range spec.On(info.Data.Variant).Configs() {
		b.trials = append(b.trials, spec.TrialsOf(info.Data, c)...)
	}
	return b
}

func (b *bench) results(trials []sweep.Trial) (results []*trial.Result) {
	r := runner.New(repotest.Workspace(b.t, b.repo, b.run, b.info.Data.Hash))
	for _, tr := range trials {
		result, _, err := r.Run(b.t.Context(), tr, nil)
		Check(b.t, err)
		results = append(results, result)
	}
	return results
}

func TestRiskMatchesReference(t *testing.T) {
	var reference struct {
		Limits []struct {
			N, M, Components int
			Bias2, Variance  float64
		} `json:"isotropic_limit"`
	}
	Reference(t, "pcr.json", &reference)
	want := reference.Limits[1]
	b := newBench(t, fmt.Sprintf("datasets: [isotropic]\nparams: {method: pcr, gamma: %g, components: %d}", float64(want.M)/float64(want.N), want.Components))
	var gaps, squares float64
	for _, r := range b.results(b.trials) {
		if theory := r.Values["risk_theory"].(float64); math.Abs(theory-want.Bias2-want.Variance-1) > 1e-6 || r.Values["m"] != int64(want.M) {
			t.Fatalf("got %v, want %+v", r, want)
		}
		gap := r.Values["test_mse"].(float64) - r.Values["risk"].(float64)
		gaps, squares = gaps+gap, squares+gap*gap
	}
	if math.Abs(gaps) > 4*math.Sqrt((squares-gaps*gaps/10)*10/9) {
		t.Errorf("test error differs from the exact risk by %g", gaps/10)
	}
}

func TestResultsDoNotDependOnOrder(t *testing.T) {
	for _, data := range []string{"isotropic", "latent", "line.csv"} {
		b := newBench(t, "datasets: ["+data+"]\nseeds: 2\nparams: {method: [pcr, direct, zero, ridge, kpcr], train_rows: 12, latent_dim: 2, alpha: 0.2, "+
			"gamma: [0.3, 1], variance: [0.5, 1], pretrain: [0, 2], shift: [0, 0.5], landmarks: [3, 5]}")
		want := b.results(b.trials)
		rapid.Check(t, func(t *rapid.T) {
			picks := rapid.SliceOfN(rapid.IntRange(0, len(want)-1), 2, 3).Draw(t, "trials")
			var trials []sweep.Trial
			for _, i := range picks {
				trials = append(trials, b.trials[i])
			}
			for i, got := range b.results(trials) {
				if !reflect.DeepEqual(got, want[picks[i]]) {
					t.Fatalf("%s: got %v, want %v", data, got, want[picks[i]])
				}
			}
		})
	}
}

func TestADrawStaysInOnePack(t *testing.T) {
	b := newBench(t, "datasets: [latent]\nparams: {gamma: [0.5, 1, 2], components: [5, 10], pretrain: [0, 2]}")
	plan := scheduler.New(b.run.Spec, b.info.Data).Plan(runner.Study(), b.info.Name, study.Shape{Kind: b.info.Data.Kind})
	packs := map[string]int{}
	for _, pack := range plan.Train {
		for i, item := range pack.Items {
			if i == 0 || pcr.Draw(item.Trial) != pcr.Draw(pack.Items[i-1].Trial) {
				packs[pcr.Draw(item.Trial)]++
			}
		}
	}
	if len(plan.Prepare) != 0 || len(packs) != 3*2*10 || slices.Max(slices.Collect(maps.Values(packs))) != 1 {
		t.Errorf("%d packs prepare, and the draws are decomposed %v times", len(plan.Prepare), packs)
	}
}

func TestRealDataHasOnlyMeasuredColumns(t *testing.T) {
	b := newBench(t, "datasets: [line.csv]\nseeds: 1\nsplit: {validation: 0.25}\nparams: {components: 9, gamma: [0.05, 5]}")
	for i, r := range b.results(b.trials) {
		c := b.trials[i].Params
		exact := c["gamma"] == "5" && c["method"] != "zero"
		if r.Values["risk"] != nil || r.Values["n"] != int64(21) || exact != (r.Values["test_mse"].(float64) < 1e-18) || exact != (r.Values["validation_mse"].(float64) < 1e-18) {
			t.Errorf("%v gave %v", c, r)
		}
		if strings.Contains(r.Note, "capped") != (c["method"] == "pcr") || strings.Contains(r.Note, "than the 3 columns") != (c["gamma"] == "5") {
			t.Errorf("%v has the note %q", c, r.Note)
		}
	}
	if _, other, err := load(t, b.run.Spec, line(6)); err != nil || other.Data.Hash == b.info.Data.Hash {
		t.Errorf("other labels give the same hash, or %v", err)
	}
	for cell, want := range map[string]string{"high": "regression needs a numeric label", "1e200": "must lie within"} {
		if _, _, err := load(t, b.run.Spec, line(5)+"1,2,3,"+cell+"\n"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the label %s gave %v", cell, err)
		}
	}
}

func TestTrainRowsAndPretrainApplyToFiles(t *testing.T) {
	b := newBench(t, "datasets: [line.csv]\nseeds: 1\nparams: {method: pcr, components: 2, train_rows: [8, 400], pretrain: [0, 2], shift: [0, 0.5]}")
	var sizes []string
	errors := map[any]bool{}
	for _, r := range b.results(b.trials) {
		sizes = append(sizes, fmt.Sprint(r.Values["n"], "+", r.Values["pretrain_rows"]))
		errors[r.Values["test_mse"]] = true
	}
	// Without pre-training, a shift changes nothing.
	if got := strings.Join(sizes, " "); got != "8+<nil> 8+<nil> 8+16 8+16 28+<nil> 28+<nil> 9+19 9+19" || len(errors) != 6 {
		t.Errorf("the rows are %s, with %d different errors", got, len(errors))
	}
}

func TestOnlyTrialsThatDifferGetNewIDs(t *testing.T) {
	for _, c := range []struct {
		data, params string
		same         bool
	}{
		{"latent", "train_rows: 400, pretrain: 0, shift: 0", true},
		{"line.csv", "pretrain: 0, shift: 0", true},
		{"line.csv", "train_rows: 400", false},
		{"line.csv", "pretrain: 1", false},
	} {
		file := "datasets: [" + c.data + "]\nseeds: 1\nparams: {method: pcr, "
		plain := newBench(t, file+"}").trials[0]
		given := newBench(t, file+c.params+"}").trials[0]
		if (plain.ID == given.ID) != c.same {
			t.Errorf("%+v: the ids are %s and %s", c, plain.ID, given.ID)
		}
	}
}

// The first release declared train_rows and pretrain with plain defaults.
func TestASearchOfTheFirstReleaseGoesOn(t *testing.T) {
	b := newBench(t, "datasets: [latent]\nsearch: {algorithm: random, configurations: 2}\nparams: {components: [1, 2, 3]}")
	released := *b.run.Spec
	released.Axes = slices.Clone(released.Axes)
	for i, a := range released.Axes {
		if a.Implied != nil {
			defaults := []string{a.Implied.Value}
			released.Axes[i] = sweep.Axis{Param: sweep.Param{Name: a.Name, Type: a.Type, When: a.When, Default: defaults}, Values: defaults}
		}
	}
	if !scheduler.New(b.run.Spec, b.info.Data).SameSearch(scheduler.New(&released, b.info.Data)) {
		t.Error("the search starts anew")
	}
}

func TestAShiftRaisesTheRiskOfPretrainedComponents(t *testing.T) {
	b := newBench(t, "datasets: [latent]\nseeds: 1\nparams: {method: pcr, train_rows: 100, latent_dim: 2, alpha: 0.5, components: 2, pretrain: 5, shift: [0, 0.9, 1]}")
	var before float64
	for i, r := range b.results(b.trials) {
		risk := r.Values["risk"].(float64)
		gap := r.Floats("overlaps")[0] - r.Floats("overlaps_theory")[0]
		if risk <= before || math.Abs(gap) > 0.1 || (r.Values["tail_bound"] != nil) != (i == 0) {
			t.Errorf("%v gave %v", b.trials[i].Params, r)
		}
		before = risk
	}
}

func TestTailBoundIsNullWhereVacuous(t *testing.T) {
	b := newBench(t, "datasets: [latent]\nseeds: 1\nparams: {method: pcr, train_rows: 30, latent_dim: 4, alpha: [0, 0.5], components: [2, 6], pretrain: 3}")
	for i, r := range b.results(b.trials) {
		c := b.trials[i].Params
		bounded := c["alpha"] == "0.5" && c["components"] == "2"
		if (r.Values["tail_bound"] != nil) != bounded || strings.Contains(r.Note, "vacuous") == bounded || r.Values["excess_loss"] == nil || r.Values["risk_theory"] != nil ||
			len(r.Floats("overlaps")) != min(c.Int("components"), 4) || len(r.Floats("overlaps_theory")) != len(r.Floats("overlaps")) {
			t.Errorf("%v gave %v", c, r)
		}
	}
}

func TestEachDataSetHasItsOwnGrid(t *testing.T) {
	spec := Must(parse("study: pcr\ndatasets: [isotropic, latent, a.csv]\nseeds: 1\nsplit: {validation: 0.2}\nparams: {alpha: [0, 1], pretrain: [0, 2], shift: 0.5}"))(t)
	want := []string{
		"alpha has no effect on isotropic, a: it applies only to latent data",
		"shift has no effect on isotropic: it applies only to latent and real data",
		"split has no effect on isotropic, latent: it applies only to real data",
	}
	if spec.Trials() != 4+8+4 || spec.Metric != "test_mse" || spec.Goal != sweep.Min || !slices.Equal(spec.Notes, want) {
		t.Errorf("got %d trials, %s %s and %q", spec.Trials(), spec.Goal, spec.Metric, spec.Notes)
	}
}

func TestRefusals(t *testing.T) {
	const latent = "study: pcr\ndatasets: [latent]\n"
	for file, want := range map[string]string{
		latent + "params: {gamma: [1, 0.01]}":                       "gives 4 features, fewer than latent_dim 20; raise gamma to 0.05",
		latent + "params: {gamma: 1e6, train_rows: 1e6}":            "must be at most 2147",
		latent + "params: {gamma: 0.07, pretrain: 1, shift: 1}":     "a shift needs twice latent_dim 20; raise gamma to 0.1",
		latent + "params: {gamma: 1e4, method: kpcr}":               "kpcr can hold 223696 of each",
		latent + "device: cuda":                                     "runs only on the processor",
		latent + "explain: true":                                    "has no models to explain",
		latent + "split: {validation: 0.2}\nmetric: validation_mse": "has no validation_mse",
		"study: pcr\ndatasets: [a.csv]\nmetric: risk":               `the data set "a" has no risk`,
		"study: pcr\ndatasets: [{generate: ssin}]":                  "belongs to the study mlp",
		"datasets: [{generate: latent}]":                            "set `study: pcr`",
		"study: pcr\ndatasets: [{generate: latent, latent_dim: 5}]": "go under `params`",
	} {
		if _, err := parse(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", file, err, want)
		}
	}
}
