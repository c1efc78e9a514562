package runner

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/pcsweep/pcsweep/internal/model"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// network returns the untrained network of the trial's method.
func (t *attempt) network() mlp.Network {
	c := t.settings
	outputs := t.inputs.outputs
	if t.method.Linear {
		p := len(t.inputs.scaler.Mean)
		return mlp.Network{{In: p, Out: outputs, Weights: make([]float32, p*outputs), Bias: make([]float32, outputs), Activation: mlp.Linear}}
	}

	layer := 0 // each has a stream of its own
	draw := func(_ *rand.Rand, in, out int) []float32 {
		layer++
		return t.random.weights(c[declared.Init], layer, in, out)
	}
	width := cmp.Or(c.Int(declared.Width), t.start.r)
	return mlp.NewNetworkOfWidth(t.firstLayer(), width, c.Int(declared.HiddenLayers), outputs, draw, nil)
}

func (t *attempt) firstLayer() mlp.Layer {
	s := t.start
	if s.fitted != nil {
		return s.fitted.first
	}
	if t.method.Random {
		p := s.own().Features
		return mlp.Layer{In: p, Out: s.r, Weights: t.random.weights(t.settings[declared.Init], 0, p, s.r), Activation: mlp.ReLU}
	}
	first := mlp.Projection(s.own().Components(s.r))
	if activation, given := t.settings[declared.Activation]; given {
		first.Activation = mlp.Activation(activation)
	}
	return first
}

var (
	optimizers = map[string]mlp.Optimizer{"adam": mlp.Adam, "adamw": mlp.AdamW, "sgd": mlp.SGD}
	schedules  = map[string]mlp.Schedule{"constant": mlp.Constant, "cosine": mlp.CosineDecay, "step": mlp.StepDecay}
)

func (t *attempt) options() mlp.Options {
	c := t.settings
	o := mlp.Options{
		BatchSize: c.Int(declared.BatchSize), LearningRate: c.Float(declared.LearningRate),
		Freeze: c.Int(declared.Freeze), Plateau: c[declared.FreezeRule] == declared.Plateau, ResetAdam: c.Bool(declared.ResetAdam),
		Optimizer: optimizers[c[declared.Optimizer]], Momentum: c.Float(declared.Momentum), WeightDecay: c.Float(declared.WeightDecay),
		Schedule: schedules[c[declared.Schedule]], Dropout: c.Float(declared.Dropout), Balanced: c[declared.ClassWeight] == "balanced",
		BFloat16: c[declared.Precision] == declared.BFloat16,
	}
	if t.method.Fixed {
		o.Freeze = c.Int(declared.Epochs)
	}
	if o.Schedule != mlp.Constant {
		o.ScheduleEpochs = cmp.Or(c.Int(declared.ScheduleEpochs), c.Int(declared.Epochs))
	}
	if o.Dropout > 0 {
		o.DropoutSeed = sweep.Rand(t.Seed, "dropout", 0).Uint64()
	}
	return o
}

// model returns a trained network as it scores raw rows, with any whitening in its first layer or Fourier features before it.
func (t *attempt) model(n mlp.Network) *model.Model {
	in := t.inputs
	m := &model.Model{Data: t.Data, Scaler: in.scaler, Network: slices.Clone(n), Whitened: in.whitener != nil}
	if m.Whitened {
		m.Network[0].Weights = appendNarrow(nil, in.whitener.Apply(n[0].Matrix()))
	}
	if t.method.Start == declared.KernelPCA {
		m.Network = slices.Insert(m.Network, 0, *t.start.fitted.features)
	}
	if in.target != nil {
		m.Regression = true
		m.Offset = in.target.mean
	}
	return m
}
