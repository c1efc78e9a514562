package pcacore_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/explain"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

var columns = []string{"load", "speed", "temperature", "vibration"}

// machines fail when they run hot or, less so, when they shake.
func machines(rng *rand.Rand, n int) (rows pca.Rows, failed []int32) {
	x, failed := mat.NewDense(n, len(columns), nil), make([]int32, n)
	for i := range n {
		heat, shake := rng.NormFloat64(), rng.NormFloat64()
		x.SetRow(i, []float64{100 * rng.Float64(), 3000 * rng.Float64(), 60 + 10*heat, 4 + shake})
		if 2*heat+shake > 0 {
			failed[i] = 1
		}
	}
	return pca.RowsOf(x), failed
}

func Example() {
	ctx, rng := context.Background(), rand.New(rand.NewPCG(1, 2))
	rows, labels := machines(rng, 600)

	// Fit.
	scaler := pca.FitScaler(rows)
	d, err := pca.Fit(rows.Map(scaler.Apply))
	if err != nil {
		log.Fatal(err)
	}

	// Train, with the components frozen at first.
	train := mlp.Samples{X: rows.Map(scaler.Apply).Float32(), Labels: labels}
	n := mlp.NewNetwork(mlp.Projection(d.Components(d.Count(0.95))), 1, 2, mlp.He, rng)
	n, _, err = mlp.Train(ctx, n, mlp.Options{BatchSize: 64, LearningRate: 0.01, Freeze: 10}, 50, rng, train)
	if err != nil {
		log.Fatal(err)
	}

	// Predict, for a cool machine and a hot one.
	x := pca.RowsOf(mat.NewDense(2, 4, []float64{50, 1500, 45, 3.5, 50, 1500, 80, 5})).Map(scaler.Apply).Float32()
	_, predicted, err := n.Predict(x)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("failed:", predicted)

	// Explain.
	a, err := explain.SHAP{Background: train.X[:50*len(columns)]}.Explain(ctx, n, mlp.Samples{X: x})
	if err != nil {
		log.Fatal(err)
	}
	for _, j := range explain.Top(a.Overall, 2) {
		fmt.Println(columns[j])
	}
	// Output:
	// failed: [0 1]
	// temperature
	// vibration
}
