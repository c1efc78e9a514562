package mlp

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/testenv"
)

func problem(rng *rand.Rand, rows int, first Activation, widths ...int) (Network, Samples) {
	var n Network
	for i, out := range widths[1:] {
		n = append(n, Layer{In: widths[i], Out: out, Weights: He(rng, widths[i], out), Bias: uniform(rng, out, 0.1), Activation: ReLU})
	}
	n[0].Bias, n[0].Activation, n[len(n)-1].Activation = nil, first, Linear
	s := Samples{X: uniform(rng, rows*widths[0], 1)}
	for range rows {
		s.Labels = append(s.Labels, rng.Int32N(int32(widths[len(widths)-1])))
	}
	return n, s
}

// plainPass is backpropagation as a textbook has it, in float64. It returns the
// mean loss and each layer's weight and bias gradients.
func plainPass(n Network, s Samples) (loss float64, dW, dB [][]float64) {
	slope := map[Activation]float64{Linear: 1, ReLU: 0, LeakyReLU: 0.01}
	for _, l := range n {
		dW, dB = append(dW, make([]float64, len(l.Weights))), append(dB, make([]float64, l.Out))
	}
	rows := float64(len(s.Labels))
	for row, label := range s.Labels {
		values := [][]float64{nil}
		for _, x := range s.X[row*n[0].In:][:n[0].In] {
			values[0] = append(values[0], float64(x))
		}
		for i, l := range n {
			out := make([]float64, l.Out)
			for j := range out {
				if l.Bias != nil {
					out[j] = float64(l.Bias[j])
				}
				for k, x := range values[i] {
					out[j] += float64(l.Weights[j*l.In+k]) * x
				}
				out[j] = max(out[j], slope[l.Activation]*out[j])
			}
			values = append(values, out)
		}
		var sum float64
		for _, z := range values[len(n)] {
			sum += math.Exp(z)
		}
		loss += (math.Log(sum) - values[len(n)][label]) / rows
		var delta []float64
		for _, z := range values[len(n)] {
			delta = append(delta, math.Exp(z)/sum/rows)
		}
		delta[label] -= 1 / rows
		for i, l := range slices.Backward(n) {
			below := make([]float64, l.In)
			for j, d := range delta {
				if values[i+1][j] <= 0 {
					d *= slope[l.Activation]
				}
				dB[i][j] += d
				for k, x := range values[i] {
					dW[i][j*l.In+k] += d * x
					below[k] += d * float64(l.Weights[j*l.In+k])
				}
			}
			delta = below
		}
	}
	return loss, dW, dB
}

func TestGradientsAtOddShapes(t *testing.T) {
	width := rapid.SampledFrom([]int{1, 2, 7, 8, 9, 16, 17, 31, 56, 97, 195})
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		rows := rapid.IntRange(1, 110).Draw(t, "rows")
		first := rapid.SampledFrom([]Activation{Linear, ReLU, LeakyReLU}).Draw(t, "activation")
		n, s := problem(rng, rows, first, rapid.SliceOfN(width, 3, 5).Draw(t, "widths")...)
		trainer := testenv.Must(NewTrainer(n, Options{BatchSize: 1000, LearningRate: 0.01}, s, s))(t)
		e := testenv.Must(trainer.Epoch(context.Background(), rng.Perm(rows)))(t)

		before, dW, dB := plainPass(n, s)
		after, _, _ := plainPass(trainer.Network(), s)
		if math.Abs(e.Train.Loss-before) > 1e-5 || math.Abs(e.HeldOut[0].Loss-after) > 1e-5 {
			t.Fatalf("losses %v and %v, want %v and %v", e.Train.Loss, e.HeldOut[0].Loss, before, after)
		}
		for i, l := range trainer.stack.layers {
			l = l.holding(l.first) // after one step, a tenth of the gradient
			got, want := slices.Concat(l.layer().Weights, l.layer().Bias), slices.Concat(dW[i], dB[i])
			for at, g := range got {
				if math.Abs(10*float64(g)-want[at]) > 1e-5 {
					t.Fatalf("layer %d: gradient %d = %v, want %v", i, at, 10*g, want[at])
				}
			}
		}
	})
}

func frozenEpochs(t *testing.T, options Options) (frozen int) {
	rng := rand.New(rand.NewPCG(1, 1))
	n, s := problem(rng, 40, Linear, 5, 3, 3, 2)
	options.BatchSize = 16
	trainer := testenv.Must(NewTrainer(n, options, s))(t)
	for range 25 {
		e := testenv.Must(trainer.Epoch(t.Context(), rng.Perm(40)))(t)
		if unchanged := slices.Equal(trainer.Network()[0].Weights, n[0].Weights); unchanged != e.Frozen {
			t.Fatalf("frozen is %v, but the first layer unchanged is %v", e.Frozen, unchanged)
		}
		if e.Frozen {
			frozen++
		}
	}
	return frozen
}

func TestFreezeRules(t *testing.T) {
	const crawl = 1e-6 // so slow that the first epoch's loss stays the best
	for want, options := range map[int]Options{
		0:  {LearningRate: crawl},
		20: {LearningRate: crawl, Freeze: 20},
		25: {LearningRate: crawl, Freeze: 99},
		11: {LearningRate: crawl, Freeze: 20, Plateau: true},
		4:  {LearningRate: crawl, Freeze: 4, Plateau: true},
	} {
		if got := frozenEpochs(t, options); got != want {
			t.Errorf("%+v: %d frozen epochs, want %d", options, got, want)
		}
	}
}

func TestPlateauNeedsOnePercent(t *testing.T) {
	var p plateau
	for i, loss := range []float64{1, 0.995, 0.98, 0.975, 0.975, 0.975, 0.975, 0.975, 0.975, 0.975, 0.975, 0.975, 0.971} {
		if p.observe(loss); p.reached() != (i == 12) {
			t.Errorf("after loss %d, reached is %v", i, p.reached())
		}
	}
}

func TestDivergenceIsSeen(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	n, s := problem(rng, 40, Linear, 5, 9, 9, 2)
	trainer := testenv.Must(NewTrainer(n, Options{BatchSize: 8, LearningRate: 1e30}, s, s))(t)
	if e := testenv.Must(trainer.Epoch(t.Context(), rng.Perm(40)))(t); e.Finite() || trainer.Network().Finite() {
		t.Errorf("losses finite: %v, weights finite: %v", e.Finite(), trainer.Network().Finite())
	}
}

func TestCancellation(t *testing.T) {
	n, s := problem(rand.New(rand.NewPCG(1, 1)), 2, Linear, 2, 2, 2)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := testenv.Must(NewTrainer(n, Options{BatchSize: 1}, s))(t).Epoch(ctx, []int{0, 1}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMisfitsAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(Network, *Samples){
		"label":      func(_ Network, s *Samples) { s.Labels[0] = 2 },
		"features":   func(_ Network, s *Samples) { s.X = s.X[1:] },
		"weights":    func(n Network, _ *Samples) { n[1].Weights = nil },
		"activation": func(n Network, _ *Samples) { n[0].Activation = "tanh" },
	} {
		n, s := problem(rand.New(rand.NewPCG(1, 1)), 4, Linear, 3, 2, 2)
		spoil(n, &s)
		if _, err := NewTrainer(n, Options{BatchSize: 1}, s); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestLayoutRoundTrip(t *testing.T) {
	n, s := problem(rand.New(rand.NewPCG(1, 1)), 4, ReLU, 19, 23, 41, 3)
	if got := testenv.Must(NewTrainer(n, Options{BatchSize: 1}, s))(t).Network(); !reflect.DeepEqual(got, n) {
		t.Error("the network changed on its way through the panels")
	}
}

func TestUniformInitialisers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for bound, w := range map[float64][]float32{math.Sqrt(6.0 / 300): He(rng, 300, 100), math.Sqrt(6.0 / 400): Xavier(rng, 300, 100)} {
		for _, extreme := range []float32{slices.Max(w), -slices.Min(w)} {
			if share := float64(extreme) / bound; share > 1.000001 || share < 0.999 {
				t.Errorf("weights reach %v of their bound", share)
			}
		}
	}
}

func TestOrthogonal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in, out := rapid.IntRange(1, 30).Draw(t, "in"), rapid.IntRange(1, 30).Draw(t, "out")
		w := Orthogonal(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), in, out)
		entry := func(vector, k int) float64 {
			if out > in {
				vector, k = k, vector
			}
			return float64(w[vector*in+k])
		}
		for i := range min(in, out) {
			for j := range i + 1 {
				var dot float64
				for k := range max(in, out) {
					dot += entry(i, k) * entry(j, k)
				}
				if i == j {
					dot--
				}
				if math.Abs(dot) > 1e-6 {
					t.Fatalf("vectors %d and %d are off by %v", i, j, dot)
				}
			}
		}
	})
}
