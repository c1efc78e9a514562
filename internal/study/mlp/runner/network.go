package runner

import (
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// startsRandom reports whether the first layer owes nothing to PCA but its width.
func (t *trial) startsRandom() bool {
	return t.Params[declared.Method] == declared.RawMLP || t.Params[declared.Method] == declared.ZCAMLP
}

// network returns the untrained network of the trial's method.
func (t *trial) network() mlp.Network {
	c, p, r := t.Params, t.start.own().Features, t.start.r
	first := mlp.Layer{In: p, Out: r, Activation: mlp.Linear}
	if t.startsRandom() {
		first.Weights, first.Activation = t.random.weights(c[declared.Init], 0, p, r), mlp.ReLU
	} else {
		first.Weights = appendNarrow(make([]float32, 0, p*r), t.start.own().Components(r))
	}
	if activation, given := c[declared.Activation]; given {
		first.Activation = mlp.Activation(activation)
	}

	n := mlp.Network{first}
	add := func(out int, activation mlp.Activation) {
		weights := t.random.weights(c[declared.Init], len(n), r, out)
		n = append(n, mlp.Layer{In: r, Out: out, Weights: weights, Bias: make([]float32, out), Activation: activation})
	}
	for range c.Int(declared.HiddenLayers) {
		add(r, mlp.ReLU)
	}
	add(t.inputs.classes, mlp.Linear)
	return n
}

func (t *trial) options() mlp.Options {
	c := t.Params
	o := mlp.Options{
		BatchSize: c.Int(declared.BatchSize), LearningRate: c.Float(declared.LearningRate),
		Freeze: c.Int(declared.Freeze), Plateau: c[declared.FreezeRule] == "plateau", ResetAdam: c.Bool(declared.ResetAdam),
	}
	if c[declared.Method] == declared.PCANN {
		o.Freeze = c.Int(declared.Epochs)
	}
	return o
}

// model holds all that scoring raw features takes. Any whitening is multiplied
// into the first layer, so every method gives the same kind of model.
func (t *trial) model(n mlp.Network) artifacts.Bundle {
	if n = slices.Clone(n); t.inputs.whitener != nil {
		n[0].Weights = appendNarrow(nil, t.inputs.whitener.Apply(n[0].Matrix()))
	}
	b := artifacts.Bundle{"data": t.Data, "mean": t.inputs.scaler.Mean, "deviation": t.inputs.scaler.Deviation}
	putNetwork(b, "", n)
	return b
}

func putNetwork(b artifacts.Bundle, prefix string, n mlp.Network) {
	b[prefix+"layers"] = int64(len(n))
	for i, l := range n {
		layer := fmt.Sprintf("%slayer%d.", prefix, i)
		b[layer+"inputs"], b[layer+"weights"], b[layer+"activation"] = int64(l.In), l.Weights, string(l.Activation)
		if l.Bias != nil {
			b[layer+"bias"] = l.Bias
		}
	}
}

func getNetwork(b artifacts.Bundle, prefix string) (n mlp.Network) {
	for i := range artifacts.Field[int64](b, prefix+"layers") {
		layer := fmt.Sprintf("%slayer%d.", prefix, i)
		l := mlp.Layer{
			In: int(artifacts.Field[int64](b, layer+"inputs")), Activation: mlp.Activation(artifacts.Field[string](b, layer+"activation")),
			Weights: artifacts.Field[[]float32](b, layer+"weights"), Bias: artifacts.Field[[]float32](b, layer+"bias"),
		}
		l.Out = len(l.Weights) / max(l.In, 1)
		n = append(n, l)
	}
	return n
}
