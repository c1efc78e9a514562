package mlp

import (
	"errors"
	"fmt"
	"slices"
)

// Samples are rows of features with their classes. Training only reads them,
// so trials may share them.
type Samples struct {
	X      []float32
	Labels []int32
	// Targets stands in for Labels in a regression. It has a row of the network's outputs for each row of X.
	Targets []float32
}

func (s Samples) rows(n Network) int {
	if s.Targets != nil {
		return len(s.Targets) / n[len(n)-1].Out
	}
	return len(s.Labels)
}

func (s Samples) check(n Network) error {
	rows := s.rows(n)
	outputs := n[len(n)-1].Out
	switch {
	case rows == 0 || len(s.X) != rows*n[0].In:
		return fmt.Errorf("%d values do not make %d rows of %d features", len(s.X), rows, n[0].In)
	case s.Targets != nil && len(s.Targets) != rows*outputs:
		return fmt.Errorf("%d targets do not make rows of %d outputs", len(s.Targets), outputs)
	case s.Targets == nil && (slices.Min(s.Labels) < 0 || int(slices.Max(s.Labels)) >= outputs):
		return fmt.Errorf("labels must lie in 0 to %d", outputs-1)
	}
	return nil
}

// Check says why the network cannot be trained in this way on these rows, if it cannot.
// A network with a Cosine layer passes only without a learning rate, to be scored.
func (n Network) Check(options Options, sets ...Samples) error {
	if err := n.check(); err != nil {
		return err
	}
	if err := options.check(n); err != nil {
		return err
	}
	for _, s := range sets {
		if (s.Targets == nil) != (sets[0].Targets == nil) {
			return errors.New("some sets of rows have labels and others have targets; give all the same")
		}
		if err := s.check(n); err != nil {
			return err
		}
	}
	return nil
}
