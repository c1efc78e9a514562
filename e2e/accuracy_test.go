//go:build !noserver

package e2e

import (
	"bytes"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// The random streams differ from PyTorch's, so means over ten seeds must agree
// within four standard errors of their difference.
func TestPaperTabularAgreesWithPyTorch(t *testing.T) {
	u := newUser(t, "PCSWEEP_DATA_DIR="+DataDir(t))
	u.runs(300, 0, Path("examples", "paper-tabular.yaml"))
	trials, compared := u.table("paper-tabular", "trials"), 0
	for line := range strings.Lines(string(Must(os.ReadFile(Path("testdata", "reference", "accuracy.tsv")))(t))) {
		want := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for column, at := range map[string]int{"test_accuracy": 5, "principal_angle_deg": 7} {
			if want[2] != "0.001" || want[at] == "" {
				continue
			}
			var values []float64
			for _, trial := range trials {
				if trial["dataset"] == want[0] && trial["method"] == want[1] {
					values = append(values, trial[column].(float64))
				}
			}
			mean, deviation := stat.MeanStdDev(values, nil)
			wantMean, wantDeviation := Must(strconv.ParseFloat(want[at], 64))(t), Must(strconv.ParseFloat(want[at+1], 64))(t)
			errors := math.Abs(mean-wantMean) / (math.Hypot(deviation, wantDeviation) / math.Sqrt(10))
			if t.Logf("%s %s %s: %.4f, PyTorch %.4f, %.1f standard errors apart", want[0], want[1], column, mean, wantMean, errors); !(errors <= 4) {
				t.Fail()
			}
			compared++
		}
	}
	if compared != 30+15 {
		t.Errorf("compared %d means", compared)
	}
}

func TestBiasFallsAndVarianceRisesWithR(t *testing.T) {
	u := newUser(t, "PCSWEEP_DATA_DIR="+DataDir(t))
	done := u.runs(400, 0, Path("examples", "bias-variance.yaml"))
	var bias, variance []float64
	for _, r := range u.table("bias-variance", "bias_variance") {
		bias, variance = append(bias, r["brier_bias2"].(float64)), append(variance, r["brier_variance"].(float64))
	}
	if t.Logf("bias² %.3f, variance %.3f", bias, variance); len(bias) != 4 || bias[1] >= bias[0] || !slices.IsSorted(variance) {
		t.Fail()
	}

	// The store alone gives the page that the workflow wrote.
	Check(t, os.RemoveAll(u.path(".pcsweep/temporal")))
	u.ok("report", "bias-variance", "--figures", "figures")
	if !bytes.Equal(Must(os.ReadFile(done.Report))(t), Must(os.ReadFile(u.path("bias-variance-report.html")))(t)) {
		t.Error("the two reports differ")
	}
	Must(os.Stat(u.path("figures/ionosphere-bias-by-r.pdf")))(t)
}
