package gpu

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/standin"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// The tests of this file run on the stand-in, or with PCSWEEP_TEST_GPU on a real card.

func open(t *testing.T) *Device {
	devices := Must(Open())(t)
	for _, d := range devices {
		t.Cleanup(func() { _ = d.Close() })
	}
	devices[0].separate = true
	return devices[0]
}

// conforming returns a device, and a function that takes the stand-in's threads in another order.
func conforming(t *testing.T) (d *Device, reorder func(kind int)) {
	if mlp.Kernel() == "portable" {
		t.Skip("needs a processor with vector kernels to compare with")
	}
	if RealGPU() {
		return open(t), func(int) {}
	}
	driver := standin.Load(t)
	return open(t), func(kind int) { driver.Set("order", kind) }
}

// problem has a set of each size, and layers of the given widths.
func problem(seed int64, sizes []int, first mlp.Activation, widths ...int) Trial {
	rng := rand.New(rand.NewPCG(uint64(seed), 0))
	t := Trial{Options: mlp.Options{BatchSize: 64, LearningRate: 0.01}, Epochs: 2, Seed: seed}
	t.Order = func(epoch int) []int { return rand.New(rand.NewPCG(uint64(seed), uint64(epoch))).Perm(sizes[0]) }
	for i, out := range widths[1:] {
		t.Network = append(t.Network, mlp.Layer{In: widths[i], Out: out, Weights: mlp.He(rng, widths[i], out), Bias: mlp.He(rng, 1, out), Activation: mlp.ReLU})
	}
	t.Network[0].Bias, t.Network[0].Activation, t.Network[len(widths)-2].Activation = nil, first, mlp.Linear
	for _, rows := range sizes {
		s := mlp.Samples{X: mlp.He(rng, widths[0], rows)}
		for range rows {
			s.Labels = append(s.Labels, rng.Int32N(int32(widths[len(widths)-1])))
		}
		t.Sets = append(t.Sets, s)
	}
	return t
}

// outcome is a trial's epochs without their times, and its state at the end.
type outcome struct {
	epochs []mlp.Epoch
	state  mlp.State
}

func (o *outcome) add(epochs ...mlp.Epoch) {
	for _, e := range epochs {
		e.TrainTime, e.ScoreTime = 0, 0
		o.epochs = append(o.epochs, e)
	}
}

func onProcessor(t Fataler, trial Trial) (o outcome) {
	trainer, done := Must(mlp.NewTrainer(trial.Network, trial.Options, trial.Sets[0], trial.Sets[1:]...))(t), 0
	if trial.State != nil {
		Check(t, trainer.Restore(*trial.State))
		done = trial.State.Epochs
	}
	for ; done < trial.Epochs && (len(o.epochs) == 0 || o.epochs[len(o.epochs)-1].Finite()); done++ {
		o.add(Must(trainer.Epoch(context.Background(), trial.Order(done+1)))(t))
	}
	o.state = trainer.State()
	return o
}

// onDevice trains the trials in as many packs as it takes. arrange may change a pack's schedule.
func onDevice(d *Device, trials []Trial, arrange func(*schedule)) (all []outcome, err error) {
	for len(all) < len(trials) {
		p, err := d.Load(trials[len(all):])
		if err != nil {
			return nil, err
		}
		if arrange != nil {
			arrange(&p.schedule)
		}
		some := make([]outcome, p.Len())
		for i := 0; i < p.Len() && err == nil; i++ {
			for !p.Finished(i) && err == nil {
				var epochs [][]mlp.Epoch
				epochs, err = p.Advance(context.Background())
				for j := range epochs {
					some[j].add(epochs[j]...)
				}
			}
			if err == nil {
				some[i].state, err = p.State(i)
			}
		}
		if err = errors.Join(err, p.Close()); err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

// compare holds a pack to the bits that the processor gives each trial alone.
func compare(t Fataler, d *Device, trials []Trial, arrange func(*schedule)) error {
	got, err := onDevice(d, trials, arrange)
	for i := range got {
		// Printed numbers keep every bit, and NaN equals itself.
		if want := onProcessor(t, trials[i]); fmt.Sprint(got[i].epochs) != fmt.Sprint(want.epochs) {
			return fmt.Errorf("trial %d:\n got %v\nwant %v", i, got[i].epochs, want.epochs)
		} else if fmt.Sprint(got[i].state) != fmt.Sprint(want.state) {
			return fmt.Errorf("trial %d ends in another state than on the processor", i)
		}
	}
	return err
}

func drawTrial(t *rapid.T) Trial {
	width, rows := rapid.SampledFrom([]int{1, 2, 7, 31, 32, 33, 64, 65}), rapid.SampledFrom([]int{1, 9, 63, 70})
	first := rapid.SampledFrom([]mlp.Activation{mlp.Linear, mlp.ReLU, mlp.LeakyReLU}).Draw(t, "activation")
	trial := problem(rapid.Int64Range(0, 1).Draw(t, "seed"), rapid.SliceOfN(rows, 1, 3).Draw(t, "sets"), first, rapid.SliceOfN(width, 3, 5).Draw(t, "widths")...)
	trial.Epochs = rapid.IntRange(1, 3).Draw(t, "epochs")
	trial.Options = mlp.Options{
		BatchSize: rapid.SampledFrom([]int{31, 64, 1000}).Draw(t, "batch"), LearningRate: rapid.SampledFrom([]float64{0.001, 0.03}).Draw(t, "rate"),
		Freeze: rapid.IntRange(0, 3).Draw(t, "freeze"), ResetAdam: rapid.Bool().Draw(t, "reset"),
	}
	if head := trial; rapid.Bool().Draw(t, "resumed") {
		head.Epochs = rapid.IntRange(1, trial.Epochs).Draw(t, "from")
		trial.State = new(onProcessor(t, head).state)
	}
	return trial
}

func TestMixedPacksGiveTheProcessorsBits(t *testing.T) {
	d, reorder := conforming(t)
	rapid.Check(t, func(t *rapid.T) {
		reorder(rapid.IntRange(0, 2).Draw(t, "order of threads"))
		spread, units, stretch := rapid.Bool().Draw(t, "spread"), rapid.IntRange(1, 20).Draw(t, "units"), rapid.IntRange(1, 3).Draw(t, "stretch")
		blocks := rapid.SampledFrom([]int{1, 2, 4, 9, 25, 45}).Draw(t, "blocks") // which choose the tiles
		Check(t, compare(t, d, rapid.SliceOfN(rapid.Custom(drawTrial), 1, 3).Draw(t, "trials"), func(s *schedule) {
			s.spread, s.units, s.stretch = spread, units, min(stretch, s.stretch)
			s.blocks.train = blocks
		}))
	})
}

func TestLongAndWideShapes(t *testing.T) {
	d, reorder := conforming(t)
	reorder(2)
	tall := problem(1, []int{projectRows + 5, scoreRows + 300}, mlp.ReLU, 5, 3, 10)
	tall.Options.BatchSize, tall.Options.Freeze = 700, 1
	for _, trial := range []Trial{tall, problem(2, []int{70, 20}, mlp.Linear, 784, 131, 131, 10)} {
		Check(t, compare(t, d, []Trial{trial}, nil))
	}
}

func TestPlateauAndDivergence(t *testing.T) {
	d, _ := conforming(t)
	trials := slices.Repeat([]Trial{problem(1, []int{20, 9}, mlp.Linear, 5, 9, 9, 2)}, 2)
	trials[0].Epochs, trials[0].Options = 14, mlp.Options{BatchSize: 20, LearningRate: 1e-6, Freeze: 14, Plateau: true, ResetAdam: true}
	trials[1].Epochs, trials[1].Options = 14, mlp.Options{BatchSize: 4, LearningRate: 1e30}
	got := Must(onDevice(d, trials, nil))(t)
	if e := got[0].epochs; !e[10].Frozen || e[11].Frozen || fmt.Sprint(got[0]) != fmt.Sprint(onProcessor(t, trials[0])) {
		t.Errorf("beside a diverging trial, the plateau rule gave %v", e)
	}
	if e := got[1].epochs; len(e) != 1 || e[0].Finite() || got[1].state.Network.Finite() {
		t.Errorf("the diverging trial gave %v", e)
	}
}

func TestAdamBeyondItsTableOfCorrections(t *testing.T) {
	d, _ := conforming(t)
	trial := problem(1, []int{20}, mlp.Linear, 5, 9, 2)
	trial.State = new(onProcessor(t, trial).state)
	trial.Epochs, trial.State.Steps = 6, []int{len(corrections()) - 2, math.MaxInt32 / 2}
	Check(t, compare(t, d, []Trial{trial}, nil))
}

func TestTimeIsSharedByWork(t *testing.T) {
	d, _ := conforming(t)
	p := Must(d.Load([]Trial{problem(1, []int{20, 10}, mlp.Linear, 8, 8, 2), problem(1, []int{60, 30}, mlp.Linear, 8, 8, 2)}))(t)
	defer p.Close()
	epochs := Must(p.Advance(t.Context()))(t)
	small, large := epochs[0][1], epochs[1][1]
	if small.ScoreTime <= 0 || (large.TrainTime-3*small.TrainTime).Abs() > 3 || (large.ScoreTime-3*small.ScoreTime).Abs() > 3 {
		t.Errorf("three times the rows: %+v and %+v", small, large)
	}
}

func TestCancellation(t *testing.T) {
	d, _ := conforming(t)
	p := Must(d.Load([]Trial{problem(1, []int{20}, mlp.Linear, 5, 9, 2)}))(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Advance(ctx); !errors.Is(err, context.Canceled) || p.Close() != nil || d.Err() != nil {
		t.Errorf("got %v, and the device has %v", err, d.Err())
	}
}

func TestMisfitsAreRefused(t *testing.T) {
	d, _ := conforming(t)
	for name, spoil := range map[string]func(*Trial){
		"no sets": func(t *Trial) { t.Sets = nil },
		"label":   func(t *Trial) { t.Sets[0].Labels[0] = 2 },
		"state":   func(t *Trial) { t.State = &mlp.State{} },
		"order":   func(t *Trial) { t.Order = func(int) []int { return []int{0, 1, 3} } },
	} {
		trial := problem(1, []int{3}, mlp.Linear, 5, 9, 2)
		spoil(&trial)
		if _, err := onDevice(d, []Trial{trial}, nil); err == nil || d.Err() != nil {
			t.Errorf("%s: got %v, and the device has %v", name, err, d.Err())
		}
	}
}
