package mlp_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

func ExampleTrain() {
	rng := rand.New(rand.NewPCG(1, 2))
	xor := mlp.Samples{X: []float32{-1, -1, -1, 1, 1, -1, 1, 1}, Labels: []int32{0, 1, 1, 0}}
	first := mlp.Layer{In: 2, Out: 16, Weights: mlp.He(rng, 2, 16), Activation: mlp.ReLU}

	n, epochs, err := mlp.Train(context.Background(), mlp.NewNetwork(first, 1, 2, mlp.He, rng), mlp.Options{BatchSize: 4, LearningRate: 0.01}, 100, rng, xor)
	if err != nil {
		log.Fatal(err)
	}
	probabilities, predicted, err := n.Predict(xor.X)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("accuracy", epochs[len(epochs)-1].Train.Accuracy)
	fmt.Printf("%v %.1f\n", predicted, probabilities)
	// Output:
	// accuracy 1
	// [0 1 1 0] [1.0 0.0 0.0 1.0 0.0 1.0 1.0 0.0]
}
