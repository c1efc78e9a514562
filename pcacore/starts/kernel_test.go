package starts

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

func matrixOf(values []float32, columns int) *mat.Dense {
	return mlp.Layer{In: columns, Out: len(values) / columns, Weights: values}.Matrix()
}

// The error of random features falls as 1/√features, so many of them come near to the exact components.
func TestKernelApproachesScikitLearn(t *testing.T) {
	const p, r, gamma = 6, 2, 0.2
	rows := factorRows(1, 60, p, r)
	var exact [][]float64
	AskScikitLearn(t, "testdata/kernel.py", map[string]any{"Rows": rows, "R": r, "Gamma": gamma}, &exact)
	want := mat.NewDense(len(rows), r, slices.Concat(exact...))

	x := rowsOf(rows).Float32()
	for _, count := range []int{512, 32768} {
		features := FourierFeatures(rand.New(rand.NewPCG(1, 2)), p, count, gamma)
		first, _, err := Kernel(features, x, r)
		Check(t, err)
		got := matrixOf(Must(mlp.Network{features, first}.Logits(x))(t), r)
		angle := pca.MeanAngle(mat.DenseCopyOf(got.T()), mat.DenseCopyOf(want.T()))
		if most := 300 / math.Sqrt(float64(count)); !(angle < most) {
			t.Errorf("with %d features the scores are %.2f° from the exact ones, and not under %.2f°", count, angle, most)
		}
		if mean := floats.Sum(mat.Col(nil, 0, got)) / float64(len(rows)); math.Abs(mean) > 1e-4 {
			t.Errorf("the first component has the mean %v", mean)
		}
	}
}

func TestKernelComponentsHaveTheirShareOfTheVariance(t *testing.T) {
	const p, r = 9, 4
	x := rowsOf(factorRows(2, 80, p, 3)).Float32()
	features := FourierFeatures(rand.New(rand.NewPCG(1, 2)), p, 50, 1.0/p)
	first, share, err := Kernel(features, x, r)
	Check(t, err)
	norm := mat.Norm(matrixOf(first.Outputs(features.Outputs(x)), r), 2)
	if variance := norm * norm / 79; math.Abs(variance-share*p) > 1e-4 || share >= 1 {
		t.Errorf("the components have the variance %v, and the share %v", variance, share)
	}
	if _, _, err := Kernel(features, x, 51); err == nil {
		t.Error("more components than features gave no error")
	}
}

// A linear decoder of r units can do no better than r principal components, and a trained one comes close.
func TestAutoencoderComesCloseToPCA(t *testing.T) {
	const p, r = 12, 3
	rows := rowsOf(factorRows(3, 300, p, r))
	x := rows.Float32()
	best := 1 - Must(pca.Fit(rows))(t).Share(r)
	n := Must(Autoencoder(t.Context(), rand.New(rand.NewPCG(1, 2)), x, p, r, 400, 0.03))(t)
	loss := Must(n.Score(mlp.Samples{X: x, Targets: x}))(t).Loss
	if loss < best-1e-5 || loss > 1.1*best {
		t.Errorf("the autoencoder's error is %v, and that of PCA %v", loss, best)
	}
}
