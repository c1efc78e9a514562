package mlp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// trainingCase has every random choice written down, so that PyTorch can make the same.
type trainingCase struct {
	Network Network
	Options Options
	Rows    Samples
	Orders  [][]int
	Masks   [][][]float32 // by epoch and layer, where an epoch is one batch
}

type trainingResult struct{ Losses, Outputs []float64 }

func (c *trainingCase) train(t *testing.T, rng *rand.Rand, epochs int) (result trainingResult) {
	trainer := Must(NewTrainer(c.Network, c.Options, c.Rows))(t)
	for range epochs {
		order := rng.Perm(c.Rows.rows(c.Network))
		c.Orders = append(c.Orders, order)
		result.Losses = append(result.Losses, Must(trainer.Epoch(t.Context(), order))(t).Train.Loss)
		if trainer.dropout != nil {
			var masks [][]float32
			for _, mask := range trainer.dropout.masks {
				masks = append(masks, slices.Clone(mask))
			}
			c.Masks = append(c.Masks, masks)
		}
	}
	for _, output := range Must(trainer.Network().Logits(c.Rows.X))(t) {
		result.Outputs = append(result.Outputs, float64(output))
	}
	return result
}

func TestOptionsMatchPyTorch(t *testing.T) {
	const rows, epochs = 37, 8
	options := map[string]Options{
		"adam with decay":  {WeightDecay: 0.05, Freeze: 2},
		"adamw":            {Optimizer: AdamW, WeightDecay: 0.5, Schedule: CosineDecay, ScheduleEpochs: epochs},
		"sgd":              {Optimizer: SGD},
		"momentum":         {Optimizer: SGD, Momentum: 0.9, WeightDecay: 0.05, Freeze: 3},
		"step":             {Schedule: StepDecay, ScheduleEpochs: epochs, Freeze: 1},
		"balanced":         {Balanced: true, Optimizer: SGD, Momentum: 0.5},
		"dropout":          {Dropout: 0.3, BatchSize: rows, Freeze: 2},
		"regression":       {WeightDecay: 0.01},
		"autoencoder":      {Schedule: CosineDecay, ScheduleEpochs: epochs},
		"one linear layer": {WeightDecay: 0.1},
	}
	cases := map[string]*trainingCase{}
	got := map[string]trainingResult{}
	for name, o := range options {
		rng := rand.New(rand.NewPCG(1, 2))
		o.LearningRate = 0.01
		o.BatchSize = max(o.BatchSize, 10)
		c := &trainingCase{Options: o}
		c.Network, c.Rows = problem(rng, rows, LeakyReLU, 101, 27, 9, 3)
		switch name {
		case "regression":
			c.Rows = Samples{X: c.Rows.X, Targets: uniform(rng, 3*rows, 2)}
		case "autoencoder":
			c.Network, c.Rows = problem(rng, rows, LeakyReLU, 11, 4, 11)
			c.Rows = Samples{X: c.Rows.X, Targets: c.Rows.X}
		case "one linear layer":
			c.Network, c.Rows = problem(rng, rows, Linear, 11, 3)
			c.Network[0].Bias = uniform(rng, 3, 1)
		}
		cases[name] = c
		got[name] = c.train(t, rng, epochs)
	}

	var want map[string]trainingResult
	AskPyTorch(t, "testdata/train.py", cases, &want)
	for name := range options {
		const tolerance = 1e-4
		lossGap := floats.Distance(got[name].Losses, want[name].Losses, math.Inf(1))
		outputGap := floats.Distance(got[name].Outputs, want[name].Outputs, math.Inf(1))
		if !(lossGap < tolerance && outputGap < tolerance) {
			t.Errorf("%s: the losses are off by %g, and the outputs by %g", name, lossGap, outputGap)
		}
	}
}

func TestDropoutKeepsTheMean(t *testing.T) {
	const rows, width, share = 200, 101, 0.3
	n, s := problem(rand.New(rand.NewPCG(1, 2)), rows, Linear, 3, width, 2)
	c := &trainingCase{Network: n, Rows: s, Options: Options{BatchSize: rows, LearningRate: 0.01, Dropout: share}}
	c.train(t, rand.New(rand.NewPCG(3, 4)), 2)
	var sum, zeros float64
	for _, factor := range c.Masks[0][1] {
		sum += float64(factor)
		if factor == 0 {
			zeros++
		}
	}
	const cells = rows * width
	slack := 4 * math.Sqrt(share*(1-share)/cells)
	if math.Abs(zeros/cells-share) > slack || math.Abs(sum/cells-1) > slack/(1-share) {
		t.Errorf("%v of the values were dropped, and the mean factor is %v", zeros/cells, sum/cells)
	}
	if slices.Equal(c.Masks[0][1], c.Masks[1][1]) {
		t.Error("two epochs drop the same values")
	}
}

func TestCos(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64Range(-1000, 1000).Draw(t, "x")
		if math.Abs(cos(x)-math.Cos(x)) > 1e-10 || math.Abs(Cosine.Derivative(x)+math.Sin(x)) > 1e-10 {
			t.Fatalf("cos(%v) = %v, with the slope %v", x, cos(x), Cosine.Derivative(x))
		}
	})
}

func TestOptionsThatCannotWorkAreRefused(t *testing.T) {
	n, s := problem(rand.New(rand.NewPCG(1, 1)), 4, Linear, 3, 2, 2)
	for _, o := range []Options{{Dropout: 1}, {Schedule: CosineDecay}, {Optimizer: 7}} {
		o.BatchSize = 1
		if n.Check(o, s) == nil {
			t.Errorf("%+v: no error", o)
		}
	}
	n[0].Activation = Cosine
	if n.Check(Options{BatchSize: 1, LearningRate: 0.1}, s) == nil {
		t.Error("a cosine layer would be trained")
	}
}
