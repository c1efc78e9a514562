package runner

import (
	"cmp"
	"context"
	"errors"

	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// start is what is settled about the first layer before training. A linear model has none of it.
type start struct {
	r int
	// full is nil with rank_from: subset, and subset is nil but for pcsinit-sub.
	full, subset *decomposition
	// fitted is nil unless the method has a start other than the components.
	fitted *fitted
	notes  []string
}

// own is the decomposition that the first layer, or the whitening, comes from.
func (s *start) own() *decomposition { return cmp.Or(s.subset, s.full) }

func (t *attempt) findStart(ctx context.Context) (err error) {
	s := &start{}
	t.start = s
	if t.method.Linear {
		return nil
	}
	if t.Params[declared.RankFrom] != "subset" {
		if s.full, err = t.decompose(ctx, declared.AllRows); err != nil {
			return err
		}
		s.chooseWidth(t.Params, s.full, s.full.Rank())
	}
	if t.method.OnSubset && (s.full == nil || s.r > 0) {
		if err := t.findSubset(ctx); err != nil {
			return err
		}
	}
	if s.r == 0 || cmp.Or(s.full, s.subset).Rank() == 0 {
		return study.Fail(errors.New("every feature is constant in the rows that PCA sees"))
	}
	if width := t.settings.Int(declared.Width); width > 0 && t.method.Random {
		s.r = width
		s.notes = nil
	}
	if features := t.settings.Int(declared.KernelFeatures); t.method.Start == declared.KernelPCA && s.r > features {
		s.r = features
		s.notes = append(s.notes, "r was capped at kernel_features")
	}
	if t.method.Start != "" {
		s.fitted, err = t.findFitted(ctx)
	}
	return err
}

func (s *start) chooseWidth(c sweep.Config, d *decomposition, most int) {
	s.r = c.Int(declared.Components)
	if s.r == 0 {
		s.r = d.Count(c.Float(declared.Variance))
	} else if s.r > most {
		s.r = most
		s.notes = append(s.notes, "components is above the rank of the training rows, and r was capped there")
	}
}

func (t *attempt) findSubset(ctx context.Context) (err error) {
	s := t.start
	var training int
	if s.full != nil {
		training = s.full.rows
	} else {
		b, err := t.basis(ctx)
		if err != nil {
			return err
		}
		training = len(b.parts.Train)
	}
	// The slack makes 0.29 of 100 rows 29, as it is in decimal.
	rows := int(t.Params.Float(declared.Subset)*float64(training) + 1e-9)
	if fewest := max(s.r+1, 2); rows < fewest {
		rows = min(fewest, training)
		s.notes = append(s.notes, "the subset was too small to give r components and was grown (see subset_rows), "+
			"so all fractions that small give the same result")
	}
	if s.subset, err = t.decompose(ctx, rows); err != nil {
		return err
	}
	if s.full == nil {
		s.chooseWidth(t.Params, s.subset, min(s.subset.Features, training-1))
	}
	if s.subset.Rank() < s.r {
		s.notes = append(s.notes, "the subset's rank is below r, so the first layer was completed with other orthonormal directions")
	}
	return nil
}
