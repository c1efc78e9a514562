package mlp

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Options say how a network is trained. By default that is by Adam, on the mean
// cross-entropy of labels or the mean squared error of targets.
type Options struct {
	BatchSize    int
	LearningRate float64
	// Freeze is the number of epochs for which the first layer is left alone.
	Freeze int
	// Plateau ends the freeze early once the training loss has gone 10 epochs
	// without a new best by 1%.
	Plateau bool
	// ResetAdam clears the other layers' optimiser state when the freeze ends.
	ResetAdam bool

	Optimizer Optimizer
	// Momentum is SGD's.
	Momentum float64
	// WeightDecay spares the biases, and a frozen layer.
	WeightDecay float64
	// Schedule lowers the learning rate in the course of ScheduleEpochs.
	Schedule       Schedule
	ScheduleEpochs int
	// Dropout is the probability that a value between two layers is zeroed in training. DropoutSeed draws which.
	Dropout     float64
	DropoutSeed uint64
	// Balanced weights each row's gradient by rows / (classes × rows of its class). Scores stay unweighted.
	Balanced bool
	// BFloat16 rounds the operands of training's products to bfloat16. Sums, weights, the
	// optimiser and scoring stay in float32. It is emulated, and so slower than float32.
	BFloat16 bool
}

// Optimizer is a rule for turning gradients into steps.
type Optimizer int

// The optimizers are those of PyTorch. Adam and SGD add weight decay to the
// gradient, and AdamW takes it from the weights.
const (
	Adam Optimizer = iota
	AdamW
	SGD
)

// Schedule says how the learning rate changes from one epoch to the next.
type Schedule int

// CosineDecay falls to 0 along half a cosine. StepDecay falls to a tenth after half of the epochs, and again after three quarters.
const (
	Constant Schedule = iota
	CosineDecay
	StepDecay
)

// RateAt returns the learning rate of an epoch, counted from 1.
func (o Options) RateAt(epoch int) float64 {
	done := min(epoch-1, o.ScheduleEpochs)
	rate := o.LearningRate
	switch o.Schedule {
	case CosineDecay:
		rate *= max(0, 1+cos(math.Pi*float64(done)/float64(o.ScheduleEpochs))) / 2
	case StepDecay:
		if 2*done >= o.ScheduleEpochs {
			rate /= 10
		}
		if 4*done >= 3*o.ScheduleEpochs {
			rate /= 10
		}
	case Constant:
	}
	return rate
}

func (o Options) check(n Network) error {
	switch {
	case o.BatchSize < 1:
		return errors.New("the batch size must be at least 1")
	case o.Freeze > 0 && len(n) == 1:
		return errors.New("a network of one layer has nothing to train while it is frozen; set Freeze to 0")
	case o.Optimizer < Adam || o.Optimizer > SGD || o.Schedule < Constant || o.Schedule > StepDecay:
		return errors.New("the optimizer or the schedule is none of this package's constants")
	case o.Schedule != Constant && o.ScheduleEpochs < 1:
		return errors.New("a schedule needs its length; set ScheduleEpochs")
	case !(o.Dropout >= 0 && o.Dropout < 1):
		return fmt.Errorf("a dropout of %v is not at least 0 and below 1", o.Dropout)
	case o.LearningRate != 0 && slices.ContainsFunc(n, func(l Layer) bool { return l.Activation == Cosine }):
		return errors.New("a Cosine layer cannot be trained; train the layers after it on its Outputs")
	}
	return nil
}
