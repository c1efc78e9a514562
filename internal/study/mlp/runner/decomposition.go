package runner

import (
	"context"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
	"github.com/pcsweep/pcsweep/pcacore/team"
)

// decomposition is a PCA of training rows, with what it cost.
type decomposition struct {
	*pca.Decomposition
	id, key  string // in the store and in the cache
	rows     int
	seconds  float64
	hardware string
}

// cacheKey keeps what a run computes again apart from what the worker has from other runs.
func (t *attempt) cacheKey(name string) string {
	if t.repo.Run.Recompute {
		return name + t.repo.Run.ID
	}
	return name
}

func (t *attempt) decompose(ctx context.Context, subsetRows int) (*decomposition, error) {
	id := declared.Decomposition(t.Trial, subsetRows)
	key := t.cacheKey("decomposition " + id)
	return cache.Get(t.repo.Cache, key, func() (*decomposition, int, error) {
		b, err := t.repo.Prepared(ctx, id, func() (artifacts.Bundle, error) { return t.fit(ctx, subsetRows) })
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

func (t *attempt) fit(ctx context.Context, subsetRows int) (artifacts.Bundle, error) {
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
	cores := t.teamFor(rows)
	defer cores.Close()
	took := cores.Time(func() { d, err = pca.FitOn(cores, rows) })
	if source.Err != nil {
		return nil, source.Err
	} else if err != nil {
		return nil, study.Fail(err)
	}
	return artifacts.Bundle{
		"features": int64(d.Features), "rows": int64(rows.N), "eigenvalues": d.Values, "components": d.Vectors,
		"seconds": (took - source.Waited).Seconds(), "hardware": hardware,
	}, nil
}

// teamFor returns nil for a small PCA, which more cores would not shorten, and would charge half as much again.
func (t *attempt) teamFor(rows pca.Rows) *team.Team {
	const leastWork = 2e9 // multiply-adds of the scatter matrix
	if float64(rows.N)*float64(rows.P)*float64(min(rows.N, rows.P)) < leastWork {
		return nil
	}
	return team.New(t.repo.Cores)
}
