package mlp

import (
	"github.com/pcsweep/pcsweep/pcacore/internal/kernel"
	"github.com/pcsweep/pcsweep/pcacore/team"
)

// workers is the cores that work on a network, with the memory that each needs for itself.
type workers struct {
	team    *team.Team
	widest  int // of the layers
	scratch []scratch
}

type scratch struct {
	transposed []float32 // one strip of a layer's weights
	gradient   []float32 // of some rows of a strip
}

func (w *workers) scratchFor(parts int) []scratch {
	for len(w.scratch) < parts {
		w.scratch = append(w.scratch, scratch{
			transposed: make([]float32, padded(w.widest)*kernel.Best.Width),
			gradient:   make([]float32, gradientRows*kernel.Widest),
		})
	}
	return w.scratch
}
