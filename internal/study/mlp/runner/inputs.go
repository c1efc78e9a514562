package runner

import (
	"context"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/clock"
	"github.com/pcsweep/pcsweep/internal/memory"
	"github.com/pcsweep/pcsweep/internal/repo"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

const whiteningEpsilon = 1e-5

// inputs are the rows that a network sees. They do not keep the table alive.
type inputs struct {
	train    mlp.Samples
	heldOut  []mlp.Samples // the test rows, then any validation rows
	testRows []int
	classes  int
	scaler   pca.Scaler

	whitener      *pca.Whitener // nil unless the rows are whitened
	whiteningTime time.Duration // for the training rows
}

// heldOutNames are the prefixes of the columns that score inputs.heldOut.
var heldOutNames = []string{"test_", "validation_"}

func (t *attempt) loadInputs(ctx context.Context) (err error) {
	key, whitened := "inputs "+declared.Basis(t.Trial), t.method.Whitened
	if whitened {
		key = "whitened " + t.start.full.key
	}
	t.inputs, err = cache.Get(t.repo.Cache, key, func() (*inputs, int, error) {
		b, err := t.basis(ctx)
		if err != nil {
			return nil, 0, err
		}
		in := &inputs{testRows: b.parts.Test, classes: b.table.Outline.Classes, scaler: b.scaler}
		bytes := 4 * len(b.table.Outline.Labels) * b.table.Features
		memory.MakeRoom(bytes)
		var source *repo.Rows
		took := clock.Time(func() {
			if whitened {
				in.whitener = t.start.full.Whitener(whiteningEpsilon)
			}
			in.train, source = b.samples(ctx, b.parts.Train, in.whitener)
		})
		if whitened {
			in.whiteningTime, bytes = took-source.Waited, bytes+16*len(t.start.full.Vectors)
		}
		for _, rows := range [][]int{b.parts.Test, b.parts.Validation} {
			if len(rows) > 0 && source.Err == nil {
				var set mlp.Samples
				set, source = b.samples(ctx, rows, in.whitener)
				in.heldOut = append(in.heldOut, set)
			}
		}
		return in, bytes, source.Err
	})
	return err
}

func appendNarrow(dst []float32, m *mat.Dense) []float32 {
	for i := range m.RawMatrix().Rows {
		for _, x := range m.RawRowView(i) {
			dst = append(dst, float32(x))
		}
	}
	return dst
}

// widen returns rows of a given length as a float64 matrix.
func widen(values []float32, columns int) *mat.Dense {
	wide := make([]float64, len(values))
	for i, x := range values {
		wide[i] = float64(x)
	}
	return mat.NewDense(len(values)/columns, columns, wide)
}
