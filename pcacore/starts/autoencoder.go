package starts

import (
	"context"
	"math/rand/v2"

	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

const autoencoderBatch = 64

// Autoencoder trains an encoder of r leaky ReLU units and a linear decoder to give back the rows x, of p features each.
// It minimises the mean squared error by Adam, with a cosine schedule from the learning rate. The
// first of the two layers is the encoder. The weights and then each epoch's order are drawn from rng.
func Autoencoder(ctx context.Context, rng *rand.Rand, x []float32, p, r, epochs int, learningRate float64) (mlp.Network, error) {
	encoder := mlp.Layer{In: p, Out: r, Weights: mlp.Xavier(rng, p, r), Bias: make([]float32, r), Activation: mlp.LeakyReLU}
	untrained := mlp.NewNetwork(encoder, 0, p, mlp.Xavier, rng)
	options := mlp.Options{BatchSize: autoencoderBatch, LearningRate: learningRate, Schedule: mlp.CosineDecay, ScheduleEpochs: epochs}
	trained, _, err := mlp.Train(ctx, untrained, options, epochs, rng, mlp.Samples{X: x, Targets: x})
	return trained, err
}
