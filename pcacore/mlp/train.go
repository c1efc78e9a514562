package mlp

import (
	"context"
	"fmt"
	"math/rand/v2"
)

// Train returns a copy of the network after some epochs, each in an order drawn
// from rng, and what each gave. If training diverges or is cancelled, it returns
// the epochs so far with the error. A Trainer gives control between epochs.
func Train(ctx context.Context, n Network, options Options, epochs int, rng *rand.Rand, train Samples, heldOut ...Samples) (Network, []Epoch, error) {
	if epochs < 1 || !(options.LearningRate > 0) {
		return nil, nil, fmt.Errorf("%d epochs at the learning rate %v train nothing; make both positive", epochs, options.LearningRate)
	}
	t, err := NewTrainer(n, options, train, heldOut...)
	if err != nil {
		return nil, nil, err
	}
	var history []Epoch
	finite := true
	for finite && len(history) < epochs {
		e, err := t.Epoch(ctx, rng.Perm(train.rows(n)))
		if err != nil {
			return nil, history, err
		}
		history, finite = append(history, e), e.Finite()
	}
	n = t.Network()
	if !finite || !n.Finite() {
		return nil, history, fmt.Errorf("training diverged by epoch %d; standardise the rows, or lower the learning rate", len(history))
	}
	return n, history, nil
}
