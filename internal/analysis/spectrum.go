package analysis

import (
	"context"
	"errors"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Spectrum holds the eigenvalues of one trial's training rows, largest first.
type Spectrum struct {
	Trial  sweep.Trial
	Values []float64
	// Rows and Features are 0 where the study does not record them.
	Rows, Features int64
}

// FindSpectrum returns the spectrum of the first finished trial that has one, or nil.
func FindSpectrum(ctx context.Context, l *ledger.Ledger, run *ledger.Run, info *dataset.Info) (*Spectrum, error) {
	results, err := l.Results(ctx, run, false)
	if err != nil {
		return nil, err
	}
	var first ledger.Entry
	enough := errors.New("found")
	err = results.Walk(ctx, info.Data, func(entries []ledger.Entry) error {
		for _, first = range entries {
			if first.Result.Text("decomposition") != "" {
				return enough
			}
		}
		return nil
	})
	if !errors.Is(err, enough) {
		return nil, err
	}
	b, err := l.Preparation(ctx, first.Result.Text("decomposition"))
	if b == nil {
		return nil, err
	}
	return &Spectrum{Trial: first.Trial, Values: artifacts.Field[[]float64](b, "eigenvalues")}, nil
}
