package view_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
)

// caseFile returns a sweep file of testdata, with few epochs, and generated data in place of the catalogue's.
func caseFile(t *testing.T, name, datasets string) string {
	text := string(Must(os.ReadFile("testdata/" + name))(t))
	text = regexp.MustCompile(`epochs: \d+`).ReplaceAllString(text, "epochs: 2")
	return regexp.MustCompile(`(?m)^datasets:.*\n`).ReplaceAllLiteralString(text, datasets)
}

func TestEachLevelOfNoiseHasItsRankingAndHeadline(t *testing.T) {
	file := caseFile(t, "noise-levels.yaml", lab.Toy)
	l := lab.New(t, file).TrainAll()
	if got := l.Table("summary").Show("noise", "rank"); got != "0 1; 1 1" || l.Table("comparisons") != nil {
		t.Errorf("the ranks are %s, and the comparisons %v", got, l.Table("comparisons"))
	}
	l.Says("At noise 0: pcsinit ranks first, with a mean test accuracy", "At noise 1: pcsinit ranks first")

	// The better method at much noise is far below the worse one at none.
	l = lab.New(t, strings.Replace(file, "[pcsinit]", "[pcsinit, pca-nn]", 1))
	accuracies := map[string]float64{"pcsinit 0": 0.9, "pca-nn 0": 0.8, "pcsinit 1": 0.5, "pca-nn 1": 0.6}
	l.SaveAll(func(tr sweep.Trial) *trial.Result {
		result := l.Train(tr)
		result.Values["test_accuracy"] = accuracies[tr.Params["method"]+" "+tr.Params["noise"]]
		return result
	})
	if got := l.Table("comparisons").Show("noise", "difference"); got != "0 0.1; 1 -0.1" {
		t.Errorf("the differences are %s", got)
	}
	l.Says("toy: Of 2 settings of noise, the first in rank is pcsinit in 1, pca-nn in 1.", "At noise 1: pca-nn ranks first, with a mean test accuracy of 0.6: it leads pcsinit by 0.1")
	if leaders := l.Report().Sections()[0].Leaders; leaders[1].Describe() != "pca-nn (noise 0)" {
		t.Errorf("the curves set %s beside %s", leaders[0].Describe(), leaders[1].Describe())
	}
	tables := Must(view.Build(t.Context(), l.Source(), "summary"))(t)
	defer tables.Close()
	if got := tables.Leaders[1].Describe("test_accuracy"); got != "toy at noise 1: pca-nn leads, with a mean test_accuracy of 0.6 (n = 10)." {
		t.Errorf("status says %s", got)
	}
}

const threeToys = `datasets:
  - {name: a, generate: ssin, rows: 120, features: 5}
  - {name: b, generate: ssin, rows: 120, features: 6}
  - {name: c, generate: ssin, rows: 120, features: 7}
`

func TestTunedMethodsAreComparedOnTestRows(t *testing.T) {
	l := lab.New(t, caseFile(t, "tuned-methods.yaml", threeToys)+"tune: [learning_rate]\n")
	// Each method has another best rate on validation rows. On test rows the worst rate looks best.
	bestRate := map[string]string{"pcsinit": "0.03", "pca-nn": "0.003", "raw-mlp": "0.0003"}
	atBest := map[string]float64{"pcsinit": 0.8, "pca-nn": 0.6, "raw-mlp": 0.7}
	l.SaveAll(func(tr sweep.Trial) *trial.Result {
		result := l.Train(tr)
		result.Values["validation_accuracy"] = 0.5
		result.Values["test_accuracy"] = 0.99
		if method := tr.Params["method"]; tr.Params["learning_rate"] == bestRate[method] {
			result.Values["validation_accuracy"] = 0.9
			result.Values["test_accuracy"] = atBest[method]
		}
		return result
	})
	const want = "pcsinit 0.03 1 3 0.8 test_accuracy 0.1; raw-mlp 0.0003 2 3 0.7 test_accuracy <nil>; pca-nn 0.003 3 3 0.6 test_accuracy -0.1"
	rows := l.Table("tuned")
	if got := rows[:3].Show("method", "learning_rate", "rank", "candidates", "test_accuracy_mean", "metric", "difference"); got != want || len(rows) != 9 {
		t.Errorf("the first of %d rows are %s", len(rows), got)
	}
	if got := l.Table("ranking").Show("method", "metric", "datasets", "wins", "mean_rank", "friedman_statistic"); got !=
		"pcsinit test_accuracy 3 3 1 6; raw-mlp test_accuracy 3 0 2 6; pca-nn test_accuracy 3 0 3 6" {
		t.Errorf("the ranking is %s", got)
	}
	l.Says("validation accuracy minus baseline", "test accuracy minus baseline", "learning_rate 0.03 (8)",
		"a: Once tuned, pcsinit ranks first, with a mean test accuracy of 0.8: it leads the baseline raw-mlp by 0.1",
		"Across 3 data sets, pcsinit has the best mean rank, 1 of 3, and Friedman's test finds that the ranks differ (p = 0.05)", "Critical difference")
	checkMonitor(t, t, l, view.NewMonitor(l.Source()))
}

func TestComponentsAboveTheRankAreTrainedAndRankedOnce(t *testing.T) {
	file := caseFile(t, "capped-rank.yaml", "datasets: [{name: toy, generate: ssin, rows: 120, features: 32}]\n") + "keep_models: false\n"
	l := lab.New(t, file)
	var trained []string
	l.Search(func(tr sweep.Trial) *trial.Result {
		if !slices.ContainsFunc(l.Trials, func(listed sweep.Trial) bool { return listed.ID == tr.ID }) {
			t.Errorf("%v has a new id", tr.Params)
		}
		trained = append(trained, tr.Params["components"])
		return l.Train(tr)
	})
	if got := sweep.SortedNumbers(trained); strings.Join(got, " ") != "1 2 4 8 16 32" || len(trained) != 60 {
		t.Errorf("%d trials were trained, with the components %v", len(trained), got)
	}
	if rows := l.Table("summary"); len(rows) != 12 {
		t.Errorf("the summary has %s", rows.Show("method", "components", "rank"))
	}
	l.Says("60 of 60 trials", "its rank is at most 32, so components 64, 128, 256 would repeat a lower value")
	r := l.Report()
	for _, f := range r.Figures(r.Sections()[0]) {
		if f.Name == "metric-by-components" && f.Chart.Data().X.High > 60 {
			t.Errorf("the figure reaches to %v components", f.Chart.Data().X.High)
		}
	}
	checkMonitor(t, t, l, view.NewMonitor(l.Source()))
}

func TestARankThatOnlyTrialsRevealIsRankedOnce(t *testing.T) {
	l := lab.New(t, lab.Toy+"seeds: 2\nparams: {method: pca-nn, components: [4, 3, 2, 1]}").SaveAll(func(tr sweep.Trial) *trial.Result {
		r := min(tr.Params.Int("components"), 2+int(tr.Seed))
		result := scored(float64(r) / 10)
		result.Values["r"] = int64(r)
		return result
	})
	if got := l.Table("summary").Show("components", "rank"); got != "3 1; 2 2; 1 3" {
		t.Errorf("the ranks are %s", got)
	}
}
