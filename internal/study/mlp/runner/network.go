package runner

import (
	"math/rand/v2"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/model"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// network returns the untrained network of the trial's method.
func (t *attempt) network() mlp.Network {
	c, p, r := t.Params, t.start.own().Features, t.start.r
	first := mlp.Layer{In: p, Out: r, Activation: mlp.Linear}
	if t.method.Random {
		first.Weights, first.Activation = t.random.weights(c[declared.Init], 0, p, r), mlp.ReLU
	} else {
		first = mlp.Projection(t.start.own().Components(r))
	}
	if activation, given := c[declared.Activation]; given {
		first.Activation = mlp.Activation(activation)
	}

	layer := 0 // each has a stream of its own
	draw := func(_ *rand.Rand, in, out int) []float32 {
		layer++
		return t.random.weights(c[declared.Init], layer, in, out)
	}
	return mlp.NewNetwork(first, c.Int(declared.HiddenLayers), t.inputs.classes, draw, nil)
}

func (t *attempt) options() mlp.Options {
	c := t.Params
	o := mlp.Options{
		BatchSize: c.Int(declared.BatchSize), LearningRate: c.Float(declared.LearningRate),
		Freeze: c.Int(declared.Freeze), Plateau: c[declared.FreezeRule] == "plateau", ResetAdam: c.Bool(declared.ResetAdam),
	}
	if t.method.Fixed {
		o.Freeze = c.Int(declared.Epochs)
	}
	return o
}

// model returns the stored form of a trained network, with any whitening in its first layer.
func (t *attempt) model(n mlp.Network) artifacts.Bundle {
	if n = slices.Clone(n); t.inputs.whitener != nil {
		n[0].Weights = appendNarrow(nil, t.inputs.whitener.Apply(n[0].Matrix()))
	}
	return (&model.Model{Data: t.Data, Scaler: t.inputs.scaler, Network: n, Whitened: t.inputs.whitener != nil}).Bundle()
}
