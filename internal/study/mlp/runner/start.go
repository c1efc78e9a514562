package runner

import (
	"cmp"
	"context"
	"errors"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/clock"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// decomposition is a PCA of training rows, with what it cost.
type decomposition struct {
	*pca.Decomposition
	id, key  string // in the store and in the cache
	rows     int
	seconds  float64
	hardware string
}

func (t *trial) decompose(ctx context.Context, subsetRows int) (*decomposition, error) {
	id := declared.Decomposition(t.Trial, subsetRows)
	key := "decomposition " + id
	if t.run.Recompute {
		key += t.run.ID
	}
	return cache.Get(t.cache, key, func() (*decomposition, int, error) {
		b, err := t.ledger.Prepared(ctx, t.run, id, func() (artifacts.Bundle, error) { return t.fit(ctx, subsetRows) })
		if err != nil {
			return nil, 0, err
		}
		d := &decomposition{
			Decomposition: &pca.Decomposition{
				Features: int(artifacts.Field[int64](b, "features")),
				Values:   artifacts.Field[[]float64](b, "eigenvalues"),
				Vectors:  artifacts.Field[[]float64](b, "components"),
			},
			id: id, key: key, rows: int(artifacts.Field[int64](b, "rows")),
			seconds: artifacts.Field[float64](b, "seconds"), hardware: artifacts.Field[string](b, "hardware"),
		}
		return d, 8 * len(d.Vectors), nil
	})
}

func (t *trial) fit(ctx context.Context, subsetRows int) (artifacts.Bundle, error) {
	b, err := t.basis(ctx)
	if err != nil {
		return nil, err
	}
	chosen := b.parts.Train
	if subsetRows != declared.AllRows {
		chosen = nil
		for _, place := range t.random.subset(len(b.parts.Train))[:subsetRows] {
			chosen = append(chosen, b.parts.Train[place])
		}
	}
	rows, source := b.standardised(ctx, chosen)
	var d *pca.Decomposition
	took := clock.Time(func() { d, err = pca.Fit(rows) })
	if source.Err != nil {
		return nil, source.Err
	} else if err != nil {
		return nil, &study.Failure{Cause: err}
	}
	return artifacts.Bundle{
		"features": int64(d.Features), "rows": int64(rows.N), "eigenvalues": d.Values, "components": d.Vectors,
		"seconds": (took - source.Waited).Seconds(), "hardware": hardware,
	}, nil
}

// start is what PCA settles for a trial.
type start struct {
	r int
	// full is nil with rank_from: subset, and subset is nil but for pcsinit-sub.
	full, subset *decomposition
	notes        []string
}

// own is the decomposition that the first layer, or the whitening, comes from.
func (s *start) own() *decomposition { return cmp.Or(s.subset, s.full) }

func (t *trial) findStart(ctx context.Context) (err error) {
	s := &start{}
	t.start = s
	if t.Params[declared.RankFrom] != "subset" {
		if s.full, err = t.decompose(ctx, declared.AllRows); err != nil {
			return err
		}
		s.chooseWidth(t.Params, s.full, s.full.Rank())
	}
	if t.Params[declared.Method] == declared.PCsInitSub && (s.full == nil || s.r > 0) {
		if err := t.findSubset(ctx); err != nil {
			return err
		}
	}
	if s.r == 0 || cmp.Or(s.full, s.subset).Rank() == 0 {
		return &study.Failure{Cause: errors.New("every feature is constant in the rows that PCA sees")}
	}
	return nil
}

func (s *start) chooseWidth(c sweep.Config, d *decomposition, most int) {
	if s.r = c.Int(declared.Components); s.r == 0 {
		s.r = d.Count(c.Float(declared.Variance))
	} else if s.r > most {
		s.r, s.notes = most, append(s.notes, "components is above the rank of the training rows, and r was capped there")
	}
}

func (t *trial) findSubset(ctx context.Context) (err error) {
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
