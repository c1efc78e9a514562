package explain_test

import (
	"context"
	"fmt"
	"log"

	"github.com/pcsweep/pcsweep/pcacore/explain"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// Class 1 has the logit max(2x₀ + x₁ − 1, 0) + x₂/2, and class 0 always has 0.25.
var network = mlp.Network{
	{In: 3, Out: 2, Weights: []float32{2, 1, 0, 0, 0, 1}, Activation: mlp.Linear},
	{In: 2, Out: 3, Weights: []float32{1, 0, 0, 1, 0, -1}, Bias: []float32{-1, 0, 0}, Activation: mlp.ReLU},
	{In: 3, Out: 2, Weights: []float32{0, 0, 0, 1, 0.5, -0.5}, Bias: []float32{0.25, 0}, Activation: mlp.Linear},
}

func ExampleSHAP() {
	shap := explain.SHAP{Background: []float32{0, 0, 0}}
	a, err := shap.Explain(context.Background(), network, mlp.Samples{X: []float32{1, 1, -2}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("base %.2f, values %.2f\n", a.Base[1], a.Local[0][1])
	// Output: base 0.00, values [1.50 0.50 -1.00]
}

func ExampleSHAP_Indirect() {
	shap := explain.SHAP{Background: []float32{0, 0, 0}}
	in, err := shap.Indirect(context.Background(), network, mlp.Samples{X: []float32{1, 1, -2}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("components %.2f, spread %.2f\n", in.Components.Local[0][1], in.Features.Local[0][1])
	// Output: components [2.00 -1.00], spread [1.33 0.67 -1.00]
}

func ExampleSaliency() {
	a, err := explain.Saliency{}.Explain(context.Background(), network, mlp.Samples{X: []float32{1, 1, -2}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(a.Local[0][1], explain.Top(a.Global[1], 2))
	// Output: [2 1 0.5] [0 1]
}
