package mlp

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/internal/kernel"
	"github.com/pcsweep/pcsweep/pcacore/team"
)

// The digest says nothing of correctness, which other tests show. It holds
// every vector family to the same weights and losses, so that a trial may move
// between processors. When it changes, so must the study's numerics version.
func TestVectorFamiliesShareTheirBits(t *testing.T) {
	const vectorDigest = "8b65cb9af217f7fc"
	digest := func() string {
		sum := sha256.New()
		for _, first := range []Activation{Linear, ReLU, LeakyReLU} {
			rng := rand.New(rand.NewPCG(1, 1))
			n, s := problem(rng, 75, first, 401, 30, 45, 7, 11)
			trainer := testenv.Must(NewTrainer(n, Options{BatchSize: 32, LearningRate: 0.01, Freeze: 2}, s, s))(t)
			for range 5 {
				e := testenv.Must(trainer.Epoch(t.Context(), rng.Perm(75)))(t)
				_, _ = fmt.Fprint(sum, e.Train, e.HeldOut)
			}
			_, _ = fmt.Fprint(sum, trainer.Network())
		}
		return fmt.Sprintf("%.8x", sum.Sum(nil))
	}
	defer func(best kernel.Family) { kernel.Best = best }(kernel.Best)
	for _, kernel.Best = range kernel.Families() {
		want := vectorDigest
		if Kernel() == "portable" {
			want = digest()
		}
		if got := digest(); got != want {
			t.Errorf("%s gives %s, want %s", Kernel(), got, want)
		}
	}
}

func TestStepsDoNotAllocate(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	n, s := problem(rng, 70, LeakyReLU, 30, 20, 20, 3)
	trainer, rows := testenv.Must(NewTrainer(n, Options{BatchSize: 70, LearningRate: 0.01}, s))(t), rng.Perm(70)
	if allocations := testing.AllocsPerRun(5, func() { trainer.step(rows); trainer.score(s.X, s) }); allocations > 0 {
		t.Errorf("%v allocations a step", allocations)
	}
}

func TestLog(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64Range(1, 1e300).Draw(t, "x")
		if got, want := log(x), math.Log(x); !(math.Abs(got-want) <= 1e-15*want) {
			t.Fatalf("log(%v) = %v, want %v", x, got, want)
		}
	})
}

func TestLossOfManyRows(t *testing.T) {
	const rows, classes = 5000, 10
	logits, sum := newBatch(rows, classes), newTally(classes)
	sum.add(&logits, make([]int32, rows), nil)
	if got := sum.take(); math.Abs(got.Loss-math.Log(classes)) > 1e-12 || got.Accuracy != 1 {
		t.Errorf("equal logits score %+v", got)
	}
}

func TestCoresThatComeAndGoChangeNoBit(t *testing.T) {
	for _, options := range []Options{{}, {Freeze: 1, Dropout: 0.2}, {Optimizer: SGD, Momentum: 0.9, WeightDecay: 0.01}} {
		options.BatchSize = 64
		options.LearningRate = 0.001
		train := func(cores *team.Team) (gave []any) {
			defer cores.Close()
			rng := rand.New(rand.NewPCG(1, 1))
			n, s := problem(rng, 150, LeakyReLU, 500, 370, 301, 120, 3)
			trainer := testenv.Must(NewTrainer(n, options, s, s))(t)
			trainer.UseTeam(cores)
			for range 2 {
				e := testenv.Must(trainer.Epoch(t.Context(), rng.Perm(150)))(t)
				gave = append(gave, e.Train, e.HeldOut)
			}
			return append(gave, trainer.State())
		}
		asked := 0
		changing := team.New(func() int { asked++; return 1 + asked%5 })
		if !reflect.DeepEqual(train(nil), train(changing)) || asked == 0 {
			t.Errorf("with %+v, a team that was asked %d times gave other bits", options, asked)
		}
	}
}
