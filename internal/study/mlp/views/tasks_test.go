package views_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/table"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
)

// prices returns a data set for regression, as an item of `datasets`.
func prices(t *testing.T) string {
	rng := rand.New(rand.NewPCG(1, 2))
	csv := "size,age,rooms,price\n"
	for range 60 {
		size, age := rng.Float64(), rng.Float64()
		csv += fmt.Sprintf("%.3f,%.3f,%.3f,%.1f\n", size, age, rng.Float64(), 500+300*size-100*age)
	}
	path := filepath.Join(t.TempDir(), "prices.csv")
	Check(t, os.WriteFile(path, []byte(csv), 0o600))
	return fmt.Sprintf("{path: %q, task: regression}", path)
}

// chartsOf returns what each figure of the first data set draws, by name.
func chartsOf(l *lab.Lab) map[string]chart.Data {
	r := l.Report()
	charts := map[string]chart.Data{}
	for _, f := range r.Figures(r.Sections()[0]) {
		charts[f.Name] = f.Chart.Data()
	}
	return charts
}

func seriesOf(t *testing.T, data chart.Data, label string) chart.Mark {
	i := slices.IndexFunc(data.Marks, func(m chart.Mark) bool { return m.Label == label })
	if i < 0 {
		t.Fatalf("no series %q in %+v", label, data)
	}
	return data.Marks[i]
}

func TestARegressionHasItsOwnReport(t *testing.T) {
	l := lab.New(t, "datasets: ["+prices(t)+`]
split: {folds: 3}
seeds: 6
params: {method: [pca-nn, linear], epochs: 60, learning_rate: 0.05, hidden_layers: 1, width: 8}`).TrainAll()
	l.Says("2 repeats of a cross-validation with 3 folds", "Its test R² is", "within 1% of the baseline's final test RMSE", "linear needs no PCA")
	if text := l.Text(); strings.Contains(text, "accuracy") || strings.Contains(text, "Brier") {
		t.Errorf("a regression's report speaks of classes:\n%s", text)
	}
	charts := chartsOf(l)
	for name, want := range map[string]bool{"test-rmse-by-epoch": true, "predicted-against-true": true, "bias-by-method": true, "roc": false, "confusion": false} {
		if _, has := charts[name]; has != want {
			t.Errorf("has %s: %v", name, has)
		}
	}

	// Equal folds test each row equally often, so the mean over rows is the mean over trials.
	summary := l.Table("summary")
	for i, row := range l.Table("bias_variance") {
		parts := row.Number("squared_bias2") + row.Number("squared_variance")
		if loss := summary[i].Number("test_loss_mean"); row.Int("rows") != 60 || !(math.Abs(parts-loss) < 1e-3*loss) {
			t.Errorf("bias² and variance add up to %v over %d rows, and the loss is %v", parts, row.Int("rows"), loss)
		}
	}
	if reached := l.Table("running_time")[0].Int("seeds_reached"); reached != 6 {
		t.Errorf("the baseline reached itself on %d seeds", reached)
	}
}

func TestASweepMayMixTasks(t *testing.T) {
	l := lab.New(t, "datasets: ["+prices(t)+", {name: toy, generate: ssin, rows: 60, features: 4}]\nseeds: 3\nparams: {method: pca-nn, epochs: 2}").TrainAll()
	l.Says("ranked by test loss", "answering the mean")
	rows := l.Table("bias_variance")
	if rows[0].Cell("brier_loss") != nil || rows[0].Cell("squared_loss") == nil || rows[1].Cell("brier_loss") == nil || rows[1].Cell("squared_loss") != nil {
		t.Errorf("got %s", rows.Show("dataset", "brier_loss", "squared_loss"))
	}
}

func TestAClassifiersFiguresAgreeWithItsScores(t *testing.T) {
	l := lab.New(t, "datasets: [{name: toy, generate: ssin, rows: 400, features: 4}]\nseeds: 3\nparams: {method: pcsinit, epochs: 20, hidden_layers: 1, learning_rate: 0.02}").TrainAll()
	summary := l.Table("summary")[0]
	charts := chartsOf(l)

	var area float64
	roc := seriesOf(t, charts["roc"], "pcsinit").Points
	for i := 1; i < len(roc); i++ {
		area += (roc[i].X - roc[i-1].X) * (roc[i].Y + roc[i-1].Y) / 2
	}
	const halfAStep = 0.005 // the most that sampling a rising curve every 0.01 can miss
	if auc := summary.Number("test_auc_mean"); !(math.Abs(area-auc) <= halfAStep) {
		t.Errorf("the curve's area is %v, and the AUC %v", area, auc)
	}
	if points := seriesOf(t, charts["reliability"], "pcsinit").Points; points[0].X < 0.5 {
		t.Errorf("the likelier of two classes has a confidence of %v", points[0].X)
	}

	// The diagonal holds each class's recall, and the first class is at the top.
	var recall float64
	for _, cell := range charts["confusion"].Marks[0].Points {
		if cell.X+cell.Y == 1 {
			recall += *cell.Value / 2
		}
	}
	if want := summary.Number("test_balanced_accuracy_mean"); !(math.Abs(recall-want) < 1e-9) || charts["confusion"].Y.Levels[1] != "0" {
		t.Errorf("the diagonal's mean is %v, and the balanced accuracy %v", recall, want)
	}
}

func TestErrorIsDrawnAgainstWidthAndTrainingRows(t *testing.T) {
	l := lab.New(t, lab.Toy+"seeds: 2\nparams: {method: raw-mlp, epochs: 2, width: [2, 3, 4], train_rows: [20, 1000]}").TrainAll()
	charts := chartsOf(l)
	accuracies := map[string]float64{}
	for _, row := range l.Table("summary") {
		accuracies[row.Text("config_id")] = row.Number("test_accuracy_mean")
	}
	for name, values := range map[string]int{"error-by-width": 3, "error-by-train-rows": 2} {
		points := seriesOf(t, charts[name], "raw-mlp").Points
		if len(points) != values || !charts[name].X.Log {
			t.Errorf("%s has %+v", name, charts[name])
		}
		for _, p := range points {
			if p.Y != 1-accuracies[p.Config] {
				t.Errorf("%s has the error %v for the accuracy %v", name, p.Y, accuracies[p.Config])
			}
		}
	}

	// A trial shows the rows that it had, and a configuration those that it asked for.
	if asked := l.Table("summary")[1].Int("train_rows"); asked != 1000 {
		t.Errorf("the summary has train_rows %d", asked)
	}
	trial := l.Table("trials")[2]
	if trial.Int("train_rows") != 84 {
		t.Errorf("the trial has train_rows %d", trial.Int("train_rows"))
	}
	tables := Must(view.Build(t.Context(), l.Source(), "trials"))(t)
	defer tables.Close()
	columns := Must(tables.Reader("trials"))(t).Columns
	if after := columns[table.Index(columns, "train_rows")+1:]; table.Index(after, "train_rows") >= 0 {
		t.Errorf("train_rows comes twice in %v", columns)
	}
}
