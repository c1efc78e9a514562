package model

import (
	"fmt"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// PutNetwork adds a network to a bundle, in fields whose names have the prefix.
func PutNetwork(b artifacts.Bundle, prefix string, n mlp.Network) {
	b[prefix+"layers"] = int64(len(n))
	for i, l := range n {
		layer := fmt.Sprintf("%slayer%d.", prefix, i)
		b[layer+"inputs"] = int64(l.In)
		b[layer+"weights"] = l.Weights
		b[layer+"activation"] = string(l.Activation)
		if l.Bias != nil {
			b[layer+"bias"] = l.Bias
		}
	}
}

// GetNetwork returns what PutNetwork added.
func GetNetwork(b artifacts.Bundle, prefix string) (n mlp.Network) {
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
