package views_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
)

// bowl returns a sweep file's line for a table whose label is the squared distance of (a, b) from (5, 6), and the labels.
func bowl(t *testing.T) (line string, labels []float64) {
	csv := "a,b,y\n"
	for i := range 120 {
		a := i * 7 % 11
		b := i * 5 % 13
		y := (a-5)*(a-5) + (b-6)*(b-6)
		csv += fmt.Sprintf("%d,%d,%d\n", a, b, y)
		labels = append(labels, float64(y))
	}
	path := filepath.Join(t.TempDir(), "bowl.csv")
	Check(t, os.WriteFile(path, []byte(csv), 0o600))
	return "datasets: [" + strconv.Quote(path) + "]\n", labels
}

func TestPredictionsGiveTheTestError(t *testing.T) {
	data, labels := bowl(t)
	l := lab.New(t, smallPCR+data+"split: {validation: 0.2}\nparams: {method: [pcr, direct, zero, ridge, kpcr], components: 12}").TrainAll()
	squares := map[any]float64{}
	for _, row := range l.Table("predictions") {
		target := row.Cell("target").(float64)
		if target != labels[row.Int("row")] {
			t.Fatalf("row %d has the target %g", row.Int("row"), target)
		}
		squares[row.Cell("trial_id")] += math.Pow(row.Cell("estimate").(float64)-target, 2)
	}
	for _, row := range l.Table("trials") {
		got := squares[row.Cell("trial_id")] / float64(row.Int("test_rows"))
		if want := row.Cell("test_mse").(float64); math.Abs(got-want) > 1e-9*want {
			t.Errorf("the predictions of %s have the error %g, and its trial %g", row.Text("method"), got, want)
		}
	}
	l.Says("bowl: kpcr")
}

func TestFiguresOfAFile(t *testing.T) {
	data, _ := bowl(t)
	l := lab.New(t, smallPCR+data+"params: {method: [pcr, ridge, kpcr], train_rows: [10, 20], components: [1, 2], pretrain: [0, 2], penalty: [0.1, 1], kernel_gamma: [1, 2]}")
	l.TrainAll().Says("Going from pretrain 0 to 2 multiplies the mean test MSE of pcr")
	l.HasFigures("bowl", "spectrum test-mse-by-train-rows test-mse-by-components test-mse-by-components-of-kernel test-mse-by-penalty "+
		"test-mse-by-pretrain pretraining-slices pretraining-heat-map")
}
