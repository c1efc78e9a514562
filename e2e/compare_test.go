//go:build unix && !noserver

package e2e

import (
	"math"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// threshold is a program that answers by the first feature alone, and reports its accuracy on the test rows.
const threshold = `awk -F, '$NF == "test" { rows++; right += ($1 < 500) == $(NF-1) } END { printf "{\"score\": %.17g}\n", right / rows }' "$1" >>"$PCSWEEP_METRICS"`

func (u *user) scoresBySeed(name, metric string, admits func(row) bool) map[float64]float64 {
	scores := map[float64]float64{}
	for _, trial := range u.table(name, "trials") {
		if admits(trial) {
			scores[trial["seed"].(float64)] = trial[metric].(float64)
		}
	}
	return scores
}

func TestCompareSetsAProgramAgainstANetwork(t *testing.T) {
	t.Parallel()
	Program(t, "awk")
	u := newUser(t)
	u.write("rule.sh", threshold)
	u.runs(12, 0, u.write("nets.yaml", toy+"seeds: 6\nparams: {method: [linear, pcsinit], epochs: 20, freeze: 5}"))
	const program = commandStudy + toy + "command: [sh, rule.sh, '{data}']\n"
	u.runs(5, 0, u.write("rule.yaml", program+"seeds: [5, 4, 3, 2, 9]"))

	u.start("compare", "nets", "rule").exits(2).says("--metric 'test_accuracy,score'")
	args := []string{"compare", "nets", "rule", "--metric", "test_accuracy,score", "--method", "linear"}
	got := decode[[]row](u.ok(append(args, "--format", "json")...).says("1 of the 5 seeds of rule"))[0]

	nets := u.scoresBySeed("nets", "test_accuracy", func(r row) bool { return r["method"] == "linear" })
	rule := u.scoresBySeed("rule", "score", func(row) bool { return true })
	want := stats.Compare([]float64{rule[2], rule[3], rule[4], rule[5]}, []float64{nets[2], nets[3], nets[4], nets[5]}, 60.0/140)
	for column, value := range map[string]float64{
		"pairs": 4, "difference": want.Difference.Mean, "corrected_ci_low": want.Corrected.Low, "corrected_p": want.CorrectedP, "p": want.P,
	} {
		if math.Abs(got[column].(float64)-value) > 1e-12 {
			t.Errorf("%s is %v, want %v", column, got[column], value)
		}
	}
	if got["test"] != "Nadeau-Bengio" {
		t.Errorf("the test is %v", got["test"])
	}
	if text := u.ok(append(args, "--format", "latex")...).out.String(); !strings.Contains(text, `corrected\_p`) || !strings.Contains(text, `\bottomrule`) {
		t.Errorf("printed %s", text)
	}

	// Equal seeds are no pair if they were tested on other rows.
	u.runs(2, 0, u.write("other.yaml", program+"seeds: 2\nsplit: {test: 0.5}"))
	u.start("compare", "nets", "other", "--metric", "test_accuracy,score").exits(2).says("no two of their trials were scored on the same rows")
}

func TestCompareDoesNotCorrectForAFixedTestFile(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("train.csv", flowers(60))
	u.write("test.csv", flowers(31))
	u.write("s.yaml", "datasets: [{path: train.csv, test_path: test.csv}]\nseeds: 4\nmetric: test_loss\nparams: {method: raw-mlp, epochs: 2}")
	short := u.runs(4, 0, "s.yaml")
	u.runs(4, 0, "s.yaml", "--set", "epochs=40")
	got := decode[[]row](u.ok("compare", "s@"+short.Run, "s", "--format", "json"))[0]
	if got["test"] != "paired t" || got["pairs"] != 4.0 || got["p"] != got["corrected_p"] || got["difference"].(float64) >= 0 {
		t.Errorf("got %v", got)
	}
}
