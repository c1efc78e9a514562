package runner

import (
	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/model"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// earlyStopping keeps the network with the least validation loss, and says when to give up on a better one.
type earlyStopping struct {
	// patience is 0 if training never stops early.
	patience int
	// waitsForThaw keeps the frozen epochs from counting, since the loss may fall again after them.
	waitsForThaw bool

	best      mlp.Network
	bestEpoch int
}

// observe is given the validation losses so far, and the network after the last of them.
func (e *earlyStopping) observe(losses []float64, network func() mlp.Network) {
	epoch := len(losses)
	if e.patience > 0 && epoch > 0 && (e.best == nil || losses[epoch-1] < losses[e.bestEpoch-1]) {
		e.best = network()
		e.bestEpoch = epoch
	}
}

func (e *earlyStopping) reached(epochs, frozen int) bool {
	since := e.bestEpoch
	if e.waitsForThaw {
		since = max(since, frozen)
	}
	return e.best != nil && epochs-since >= e.patience
}

func (e *earlyStopping) save(b artifacts.Bundle) {
	if e.best != nil {
		b["best_epoch"] = int64(e.bestEpoch)
		model.PutNetwork(b, "best.", e.best)
	}
}

func (e *earlyStopping) restore(b artifacts.Bundle) {
	e.bestEpoch = int(artifacts.Field[int64](b, "best_epoch"))
	e.best = model.GetNetwork(b, "best.")
}
