// Package onnx writes a trained model in the ONNX format.
//
// It uses protobuf's own encoder, and no generated types. The Go modules that export those for
// ONNX bring a whole inference engine with them, for the seven small messages that are needed here.
package onnx

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/model"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// These are the oldest in which every operator used has today's meaning.
const (
	irVersion = 7
	opset     = 14
)

// Encode returns a model that takes raw rows, with NaN for a missing cell. It
// computes in float64: float32 would lose a small change in a large value before
// the mean is taken off, and whitening magnifies its rounding.
func Encode(m *model.Model, metadata map[string]string) ([]byte, error) {
	g := &graph{message{}.text(2, "pcsweep")}
	g.input(valueInfo("features", "Raw values in the order of feature_names; NaN is a missing one", typeDouble, m.Features()))
	x := g.standardise("features", m)
	for i, l := range m.Network {
		x = g.layer(fmt.Sprintf("layer%d", i), x, l)
	}
	if m.Regression {
		g.add("estimate", "Add", []string{x, constant(g, "offset", []float64{m.Offset})})
		g.output(valueInfo("estimate", "In the units of the target", typeDouble, 1))
	} else {
		g.classify(x, m.Classes())
	}

	out := message{}.number(1, irVersion).text(2, "pcsweep").text(3, protocol.Version())
	out = out.bytes(7, g.message).bytes(8, message{}.number(2, opset))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		out = out.bytes(14, message{}.text(1, key).text(2, metadata[key]))
	}
	if len(out) > math.MaxInt32 {
		return nil, fmt.Errorf("the model takes %d MiB, and an ONNX file holds less than 2 GiB; train one with fewer components", len(out)>>20)
	}
	return out, nil
}

func (g *graph) classify(logits string, classes int) {
	g.add("probabilities", "Softmax", []string{logits}, intAttribute("axis", 1))
	g.add("label", "ArgMax", []string{logits}, intAttribute("axis", 1), intAttribute("keepdims", 0))
	g.output(valueInfo("probabilities", "In the order of class_names", typeDouble, classes))
	g.output(valueInfo("label", "The likeliest class, as an index into class_names", typeInt64))
}

func (g *graph) standardise(x string, m *model.Model) string {
	scale := make([]float64, m.Features())
	for j, deviation := range m.Scaler.Deviation {
		if deviation != 0 {
			scale[j] = 1 / deviation
		}
	}
	mean := constant(g, "mean", m.Scaler.Mean, m.Features())
	filled := g.add("filled", "Where", []string{g.add("missing", "IsNaN", []string{x}), mean, x})
	centred := g.add("centred", "Sub", []string{filled, mean})
	return g.add("standardised", "Mul", []string{centred, constant(g, "scale", scale, m.Features())})
}

func (g *graph) layer(name, x string, l mlp.Layer) string {
	inputs := []string{x, g.widened(name+".weights", l.Weights, l.Out, l.In)}
	if l.Bias != nil {
		inputs = append(inputs, g.widened(name+".bias", l.Bias, l.Out))
	}
	x = g.add(name, "Gemm", inputs, intAttribute("transB", 1))
	switch l.Activation {
	case mlp.Linear:
		return x
	case mlp.ReLU:
		return g.add(name+".active", "Relu", []string{x})
	case mlp.Cosine: // ONNX Runtime has Sin for float64, and long had no Cos
		turned := g.add(name+".turned", "Add", []string{x, constant(g, name+".quarter", []float64{math.Pi / 2})})
		return g.add(name+".active", "Sin", []string{turned})
	}
	// Few runtimes have LeakyRelu for float64.
	leak := g.add(name+".leak", "Mul", []string{x, constant(g, name+".slope", []float64{l.Activation.Slope()})})
	return g.add(name+".active", "Max", []string{x, leak})
}

// widened keeps weights at half the size in the file. A runtime converts them once, as it loads.
func (g *graph) widened(name string, values []float32, shape ...int) string {
	return g.add(name+".wide", "Cast", []string{constant(g, name, values, shape...)}, intAttribute("to", typeDouble))
}
