package gpu

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/pcacore/internal/cuda"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// Trial is a network to train, with what mlp.NewTrainer takes.
type Trial struct {
	Network mlp.Network
	Options mlp.Options
	// Sets are the training rows, and then at most two held-out sets. Trials
	// that are given the same slices share one copy on the device.
	Sets []mlp.Samples
	// State, if not nil, is where training goes on from, until Epochs are done in all.
	State  *mlp.State
	Epochs int
	// Order returns the order of the training rows in an epoch, counted from 1.
	// It may be called concurrently. Trials with one Seed must have one Order.
	Order func(epoch int) []int
	Seed  int64
}

// Check says why the trial cannot be trained, if it cannot.
func (t *Trial) Check() error {
	if len(t.Sets) < 1 || len(t.Sets) > cuda.MaxSets {
		return fmt.Errorf("a trial needs 1 to %d sets of rows", cuda.MaxSets)
	}
	if err := t.Network.Check(t.Options, t.Sets...); err != nil {
		return err
	}
	if !t.supported() {
		return errors.New("a GPU trains only classifiers of two or more layers, in float32, with plain Adam at a constant rate; train this one on the CPU")
	}
	if t.Epochs < 0 || float64(t.Epochs)*float64(t.batches()) > math.MaxInt32 {
		return errors.New("a trial on a GPU takes 0 to 2³¹ steps")
	}
	if t.State == nil {
		return nil
	}
	if err := t.State.Check(t.Network); err != nil {
		return err
	}
	if later := t.State.Steps[1:]; slices.Min(later) != slices.Max(later) {
		return errors.New("the layers after the first are at different steps")
	}
	return nil
}

// supported lists what the kernels honour, so that an option which is added later is refused and not ignored.
func (t *Trial) supported() bool {
	o := t.Options
	allowed := mlp.Options{
		BatchSize: o.BatchSize, LearningRate: o.LearningRate, Freeze: o.Freeze, Plateau: o.Plateau, ResetAdam: o.ResetAdam,
		// These have no effect without options that are not listed.
		Momentum: o.Momentum, ScheduleEpochs: o.ScheduleEpochs, DropoutSeed: o.DropoutSeed,
	}
	return o == allowed && len(t.Network) >= 2 && t.Sets[0].Targets == nil
}

func (t *Trial) rows(set int) int { return len(t.Sets[set].Labels) }

func (t *Trial) batchRows() int { return min(t.Options.BatchSize, t.rows(0)) }

func (t *Trial) batches() int { return portions(t.rows(0), t.batchRows()) }

func portions(n, size int) int { return (n + size - 1) / size }

func (t *Trial) progress() (p cuda.Progress) {
	if s := t.State; s != nil {
		p = cuda.Progress{
			BestLoss: s.BestLoss, Stale: int32(s.Stale), Epochs: int32(s.Epochs),
			FirstSteps: int32(s.Steps[0]), LaterSteps: int32(s.Steps[1]), Frozen: flag(s.Frozen),
		}
	}
	p.Finished = flag(int(p.Epochs) >= t.Epochs)
	return p
}

// mayFreeze reports whether the first layer's outputs are worth storing.
func (t *Trial) mayFreeze() bool { return int(t.progress().Epochs) < t.Options.Freeze }

func flag(set bool) int32 {
	if set {
		return 1
	}
	return 0
}

func lead(l mlp.Layer) int { return int(flag(l.Bias != nil)) }

func parameters(n mlp.Network) (count int) {
	for _, l := range n {
		count += len(l.Weights) + len(l.Bias)
	}
	return count
}

// flatten lays a network out for the device: each layer's bias, then its weights by input.
func flatten(n mlp.Network) []float32 {
	flat := make([]float32, 0, parameters(n))
	for _, l := range n {
		flat = append(flat, l.Bias...)
		for i := range l.In {
			for j := range l.Out {
				flat = append(flat, l.Weights[j*l.In+i])
			}
		}
	}
	return flat
}

// unflatten is flatten's inverse, for a network of the given shape.
func unflatten(flat []float32, shape mlp.Network) mlp.Network {
	n := slices.Clone(shape)
	for at := range n {
		l := &n[at]
		l.Weights = make([]float32, l.In*l.Out)
		if l.Bias != nil {
			l.Bias = slices.Clone(flat[:l.Out])
			flat = flat[l.Out:]
		}
		for i := range l.In {
			for j, w := range flat[:l.Out] {
				l.Weights[j*l.In+i] = w
			}
			flat = flat[l.Out:]
		}
	}
	return n
}
