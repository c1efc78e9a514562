package runner

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// trainingReference is a small problem with every random choice written down.
type trainingReference struct {
	XTrain   [][]float64   `json:"x_train"`
	YTrain   []int32       `json:"y_train"`
	XTest    [][]float64   `json:"x_test"`
	YTest    []int32       `json:"y_test"`
	Subset   []int         `json:"subset_rows"`
	Order    [][]int       `json:"row_order"`
	Upper    [][][]float32 `json:"upper_weights"`
	First    [][]float32   `json:"random_first_layer"`
	Expected struct {
		R           int         `json:"r"`
		Eigenvalues []float64   `json:"eigenvalues"`
		Components  [][]float64 `json:"components"`
		Runs        map[string]struct {
			TrainLoss []float64   `json:"train_loss"`
			TestLoss  []float64   `json:"test_loss"`
			Logits    [][]float64 `json:"test_logits"`
			First     [][]float64 `json:"first_layer"`
			Angle     *float64    `json:"principal_angle_deg"`
		} `json:"runs"`
	} `json:"expected"`
}

func (r *trainingReference) subset(int) []int                 { return r.Subset }
func (r *trainingReference) order(epoch, _ int) []int         { return r.Order[epoch-1] }
func (r *trainingReference) addNoise(int, float64, []float64) {}

func (r *trainingReference) weights(_ string, layer, _, _ int) []float32 {
	if layer == 0 {
		return slices.Concat(r.First...)
	}
	return slices.Concat(r.Upper[layer-1]...)
}

func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || !(floats.Distance(got, want, math.Inf(1)) <= tolerance) {
		t.Errorf("%s:\n got %.6g\nwant %.6g", what, got, want)
	}
}

func TestTrainingMatchesPyTorch(t *testing.T) { matchPyTorch(t, nil) }

func TestGPUMatchesPyTorch(t *testing.T) { matchPyTorch(t, openGPU(t)) }

func matchPyTorch(t *testing.T, device *gpu.Device) {
	var ref trainingReference
	Reference(t, "training.json", &ref)
	table := &dataset.Table{
		Rows: slices.Concat(ref.XTrain, ref.XTest), Labels: slices.Concat(ref.YTrain, ref.YTest), Classes: 3, TestFrom: len(ref.XTrain),
	}
	if len(ref.Expected.Runs) != 7 {
		t.Fatalf("%d runs in the reference", len(ref.Expected.Runs))
	}
	for name, want := range ref.Expected.Runs {
		t.Run(name, func(t *testing.T) {
			method, _, reset := strings.Cut(name, "+")
			b := newBench(t, table)
			b.device = device
			b.runner.draws = func(int64) draws { return &ref }
			params := "method: " + method + ", reset_adam: " + strconv.FormatBool(reset) +
				", subset: 0.48, hidden_layers: 2, batch_size: 8, epochs: 6, freeze: 2, learning_rate: 0.01"
			result, model := b.run(params)

			const tolerance = 1e-4
			near(t, "training loss", result.Epochs["train_loss"], want.TrainLoss, tolerance)
			near(t, "test loss", result.Epochs["test_loss"], want.TestLoss, tolerance)
			near(t, "the stored model's logits for raw rows", logitsOf(t, model, ref.XTest), slices.Concat(want.Logits...), tolerance)
			if want.Angle != nil {
				near(t, "drift", []float64{result.Values["principal_angle_deg"].(float64)}, []float64{*want.Angle}, tolerance)
			}
			first := widen(artifacts.Field[[]float32](model, "layer0.weights"), 9)
			wantFirst := widen(make([]float32, 6*9), 9)
			for i, row := range want.First {
				wantFirst.SetRow(i, row)
			}
			if whitener := b.runner.last.inputs.whitener; whitener != nil {
				wantFirst = whitener.Apply(wantFirst) // the model has it multiplied in
			}
			near(t, "first layer", first.RawMatrix().Data, wantFirst.RawMatrix().Data, tolerance)

			full := b.runner.last.start.full
			near(t, "eigenvalues", full.Values, ref.Expected.Eigenvalues, 1e-10)
			near(t, "components", full.Components(len(ref.Expected.Components)).RawMatrix().Data, slices.Concat(ref.Expected.Components...), 1e-10)
			if result.Values["r"] != int64(ref.Expected.R) {
				t.Errorf("r = %v", result.Values["r"])
			}
		})
	}
}

func TestPCAMatchesScikitLearn(t *testing.T) {
	var ref map[string]struct {
		Rows, Columns int
		Top           []float64 `json:"top_eigenvalues"`
		R             map[string]int
	}
	Reference(t, "pca.json", &ref)
	loader := dataset.Loader{DataDir: DataDir(t)}
	for name, want := range ref {
		t.Run(name, func(t *testing.T) {
			table, info, err := loader.Load(t.Context(), sweep.Dataset{Name: name, From: name}, sweep.Split{Test: 0.3})
			Check(t, err)
			rows := pca.Rows{N: info.Rows - info.TestRows, P: table.Features(), Read: func(i int, dst []float64) { copy(dst, table.Rows[i]) }}
			if rows.N != want.Rows || rows.P != want.Columns {
				t.Fatalf("read as %d × %d", rows.N, rows.P)
			}
			d := Must(pca.Fit(rows.Map(pca.FitScaler(rows).Apply)))(t)
			for i, value := range want.Top {
				near(t, "eigenvalue", d.Values[i:i+1], []float64{value}, 1e-6*value)
			}
			for threshold, r := range want.R {
				if got := d.Count(Must(strconv.ParseFloat(threshold, 64))(t)); got != r {
					t.Errorf("r at %s is %d, want %d", threshold, got, r)
				}
			}
		})
	}
}
