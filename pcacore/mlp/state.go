package mlp

import (
	"errors"
	"slices"
)

// State is all that a trainer needs to go on after an epoch. It is laid out as
// a Network is, and so suits any kernel.
type State struct {
	Network Network
	// First and Second are Adam's moments, and Steps each layer's step count.
	First, Second Network
	Steps         []int
	Epochs        int
	// Frozen says whether the last epoch was.
	Frozen bool
	// BestLoss and Stale are the plateau rule's memory.
	BestLoss float64
	Stale    int
}

// State returns a copy of the trainer's state.
func (t *Trainer) State() State {
	s := State{Network: t.Network(), Epochs: t.epochs, Frozen: t.start == 1, BestLoss: t.plateau.best, Stale: t.plateau.stale}
	for _, l := range t.stack.layers {
		l.allocateMoments()
		s.First = append(s.First, l.holding(l.first).layer())
		s.Second = append(s.Second, l.holding(l.second).layer())
		s.Steps = append(s.Steps, l.steps)
	}
	return s
}

// Check refuses a state that training a network of this shape cannot have reached.
func (s State) Check(shape Network) error {
	for _, n := range []Network{s.Network, s.First, s.Second} {
		fits := slices.EqualFunc(n, shape, func(a, b Layer) bool {
			return a.In == b.In && a.Out == b.Out && (a.Bias == nil) == (b.Bias == nil)
		})
		if !fits || n.check() != nil || len(s.Steps) != len(n) || slices.Min(s.Steps) < 0 || s.Epochs < 1 {
			return errors.New("the state is not one of this network")
		}
	}
	return nil
}

// Restore makes a new trainer go on from a state, with the bits that the first
// would have given.
func (t *Trainer) Restore(s State) error {
	if err := s.Check(t.Network()); err != nil {
		return err
	}
	for i, l := range t.stack.layers {
		l.allocateMoments()
		l.load(s.Network[i])
		l.holding(l.first).load(s.First[i])
		l.holding(l.second).load(s.Second[i])
		l.steps = s.Steps[i]
	}
	t.epochs = s.Epochs
	t.plateau = plateau{best: s.BestLoss, seen: s.Epochs, stale: s.Stale}
	if s.Frozen {
		t.start = 1
		for i, set := range t.sets {
			t.inputs[i] = t.project(set)
		}
	}
	return nil
}
