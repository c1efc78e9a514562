package analysis_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

type row map[string]any

// tableOf stores made-up results for a sweep, where nil is unfinished, and builds one table.
func tableOf(t *testing.T, name, file string, resultOf func(sweep.Trial) ledger.Result) (rows []row) {
	l := &ledger.Ledger{Store: Must(artifacts.Open(t.TempDir()))(t)}
	spec := Must(sweep.Parse("s.yaml", []byte("datasets: [heart]\n"+file), registry.Vocabulary()))(t)
	run, info := &ledger.Run{Run: protocol.Run{Project: "p", Name: "s", ID: "1"}, Spec: spec}, &dataset.Info{Name: "heart"}
	Check(t, l.Submit(t.Context(), run, []*dataset.Info{info}))
	for c := range spec.Configs() {
		for _, trial := range spec.TrialsOf(info.Data, c) {
			if result := resultOf(trial); result != nil {
				Must(l.Save(t.Context(), run, trial.ID, ledger.Stored{}, result, nil))(t)
			}
		}
	}
	tables := Must(analysis.Build(t.Context(), l, run, mlp.Study, name))(t)
	defer tables.Close()
	r := Must(tables.Reader(name))(t)
	Check(t, r.Rows(func(cells table.Row) error {
		rows = append(rows, row{})
		for i, c := range r.Columns {
			rows[len(rows)-1][c.Name] = cells[i]
		}
		return nil
	}))
	return rows
}

func scored(accuracy float64) ledger.Result {
	return ledger.Result{
		"status": ledger.OK, "test_accuracy": accuracy, "test_loss": 1 - accuracy, "train_rows": int64(70), "test_rows": int64(30),
		"hardware": "a", "pca_seconds": 10.0, "frozen_epochs": int64(1),
		"epochs.train_seconds": []float64{1, 3, 5}, "epochs.test_accuracy": []float64{0.1, accuracy - 0.005, accuracy},
	}
}

func show(rows []row, columns ...string) string {
	var lines []string
	for _, r := range rows {
		var cells []string
		for _, column := range columns {
			if x, ok := r[column].(float64); ok {
				cells = append(cells, fmt.Sprintf("%.3g", x))
			} else {
				cells = append(cells, fmt.Sprint(r[column]))
			}
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return strings.Join(lines, "; ")
}

func TestComparisonsTableMatchesSciPy(t *testing.T) {
	var ref struct {
		Paired struct {
			Scores   [][]float64 `json:"scores_by_config_seed"`
			Expected struct {
				Differences [][]float64 `json:"difference_to_first_ci95"`
				Holm        []float64   `json:"p_holm"`
			}
		}
	}
	Reference(t, "statistics.json", &ref)
	places := map[string]int{"pca-nn": 0, "pcsinit": 1, "raw-mlp": 2, "zca-mlp": 3}
	rows := tableOf(t, "comparisons", "params: {method: [pcsinit, raw-mlp, pca-nn, zca-mlp]}", func(trial sweep.Trial) ledger.Result {
		return scored(ref.Paired.Scores[places[trial.Params["method"]]][trial.Seed])
	})
	for i, want := range ref.Paired.Expected.Differences {
		widening := (rows[i]["corrected_ci_high"].(float64) - rows[i]["corrected_ci_low"].(float64)) / (want[1] - want[0])
		if len(rows) != 3 || math.Abs(rows[i]["ci_low"].(float64)-want[0]) > 1e-9 || math.Abs(rows[i]["p_holm"].(float64)-ref.Paired.Expected.Holm[i]) > 1e-9 ||
			math.Abs(widening-math.Sqrt(1+10*30.0/70)) > 1e-9 {
			t.Errorf("got %v", rows[i])
		}
	}
}

func TestBaselines(t *testing.T) {
	// Each parameter adds its own digit to the accuracy, so a difference shows which two were compared.
	byDigits := func(trial sweep.Trial) ledger.Result {
		c := trial.Params
		if trial.Seed == 2 && c["method"] == "raw-mlp" {
			return nil
		}
		return scored(c.Float("variance")/10 + c.Float("freeze")/1000 + map[string]float64{"raw-mlp": 0.5}[c["method"]])
	}
	const axes = ", variance: [0.1, 0.3], freeze: [1, 2]}\nseeds: 3\n"
	for file, want := range map[string]string{
		"params: {method: [pcsinit, pca-nn]" + axes:                            "0.001 3; 0.002 3; 0.001 3; 0.002 3",
		"params: {method: [pcsinit, raw-mlp]" + axes + "baseline: pcsinit":     "0.498 2; 0.498 2",
		"params: {method: [pcsinit]" + axes:                                    "-0.021 3; -0.02 3; -0.001 3",
		"params: {method: [pcsinit]" + axes + "metric: test_loss":              "0.021 3; 0.02 3; 0.001 3",
		"params: {method: [pcsinit]" + axes + "metric: test_loss\ngoal: max":   "-0.001 3; -0.02 3; -0.021 3",
		"params: {method: [pcsinit, pcsinit-act]" + axes + "baseline: pcsinit": "0 3; 0 3; 0 3; 0 3",
	} {
		if got := show(tableOf(t, "comparisons", file, byDigits), "difference", "seeds"); got != want {
			t.Errorf("%s\n got %s\nwant %s", file, got, want)
		}
	}
}

func TestDivergedSeedsRankLast(t *testing.T) {
	rows := tableOf(t, "summary", "seeds: 3\nparams: {method: pca-nn, epochs: [1, 2, 3, 4]}", func(trial sweep.Trial) ledger.Result {
		switch epochs := trial.Params.Int("epochs"); {
		case epochs == 1, epochs == 2 && trial.Seed == 0:
			return ledger.Result{"status": ledger.Diverged}
		case epochs == 3 && trial.Seed == 0:
			return ledger.Result{"status": ledger.Failed}
		}
		return scored(1 / trial.Params.Float("epochs"))
	})
	const want = "4 0 3 0 <nil>; 3 2 1 0 0.5; 1 2 0 1 0.333; 2 3 0 0 0.25"
	if got := show(rows, "rank", "seeds_ok", "seeds_diverged", "seeds_failed", "test_accuracy_mean"); got != want {
		t.Errorf("got %s", got)
	}
}

func TestTimesAreNotPooledOverHardware(t *testing.T) {
	rows := tableOf(t, "running_time", "seeds: 3\nparams: {method: [pcsinit, pca-nn]}", func(trial sweep.Trial) ledger.Result {
		result := scored(0.8)
		switch {
		case trial.Params["method"] == "pca-nn":
			result["frozen_epochs"] = int64(3)
		case trial.Seed == 1:
			result = scored(0.7)
		case trial.Seed == 2:
			result["hardware"], result["pca_seconds"] = "b", 100.0
		}
		return result
	})
	const want = "a 2 10 1 2 15 13 1; b 1 100 1 2 105 103 1; a 3 10 1.67 <nil> 15 13 3"
	got := show(rows, "hardware", "seeds", "pca_seconds", "frozen_epoch_seconds", "unfrozen_epoch_seconds", "total_seconds", "seconds_to_baseline", "seeds_reached")
	if got != want {
		t.Errorf("got %s", got)
	}
}
