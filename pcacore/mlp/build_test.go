package mlp

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/testenv"
)

func TestTrainGivesATrainersBits(t *testing.T) {
	n, s := problem(rand.New(rand.NewPCG(1, 1)), 30, Linear, 5, 4, 4, 3)
	options, rng := Options{BatchSize: 8, LearningRate: 0.01, Freeze: 1}, rand.New(rand.NewPCG(2, 2))
	trainer := testenv.Must(NewTrainer(n, options, s))(t)
	for range 3 {
		testenv.Must(trainer.Epoch(t.Context(), rng.Perm(30)))(t)
	}
	got, epochs, err := Train(t.Context(), n, options, 3, rand.New(rand.NewPCG(2, 2)), s, s)
	testenv.Check(t, err)
	if !reflect.DeepEqual(got, trainer.Network()) || len(epochs) != 3 || len(epochs[2].HeldOut) != 1 {
		t.Errorf("the network differs, or the epochs do: %v", epochs)
	}
	if !reflect.DeepEqual(Projection(n[0].Matrix()), n[0]) {
		t.Error("a layer changes on its way through a matrix")
	}
}

func TestTrainSaysWhyItStops(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	n, s := problem(rng, 30, Linear, 5, 4, 4, 3)
	for want, options := range map[string]Options{
		"make both positive": {BatchSize: 8}, "batch size": {LearningRate: 0.1}, "diverged by epoch 1": {BatchSize: 8, LearningRate: 1e30},
	} {
		if _, _, err := Train(t.Context(), n, options, 5, rng, s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Train(ctx, n, Options{BatchSize: 8, LearningRate: 0.1}, 5, rng, s); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancellation: %v", err)
	}
}

func TestAScorerGivesLogitsWithoutAllocating(t *testing.T) {
	n, s := problem(rand.New(rand.NewPCG(1, 1)), 10, LeakyReLU, 5, 30, 4, 3)
	scorer, want := NewScorer(10, 5, n...), testenv.Must(n.Logits(s.X))(t)
	in, stride := scorer.Input()
	for i := range 10 {
		copy(in[i*stride:], s.X[i*5:][:5])
	}
	var out []float32
	if count := testing.AllocsPerRun(2, func() { out, stride = scorer.Run(10) }); count > 0 {
		t.Errorf("%v allocations", count)
	}
	for i := range 10 {
		if got := out[i*stride:][:3]; !reflect.DeepEqual(got, want[i*3:][:3]) {
			t.Errorf("row %d: got %v, want %v", i, got, want[i*3:][:3])
		}
	}
}
