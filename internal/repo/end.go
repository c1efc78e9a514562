package repo

import (
	"context"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// Ended is a run's outcome, with its time.
type Ended struct {
	protocol.Outcome
	Finished time.Time `json:"finished"`
}

// Complete reports whether the run has ended with every trial finished.
func (e *Ended) Complete() bool {
	return e != nil && e.Trials.Total > 0 && e.Trials.Finished() == e.Trials.Total
}

// Ended returns how a run ended, or nil if that is not recorded.
func (l *Repo) Ended(ctx context.Context, r *Run) (*Ended, error) {
	return readOptional[Ended](ctx, l, r.Keys().Outcome())
}

// End records how a run ended, and removes its packs.
func (l *Repo) End(ctx context.Context, r *Run, outcome protocol.Outcome) error {
	return parallel.All(
		func() error {
			return artifacts.WriteJSON(ctx, l.Store, r.Keys().Outcome(), Ended{outcome, time.Now().UTC()}, artifacts.Replace)
		},
		func() error { return artifacts.DeleteFolder(ctx, l.Store, r.Keys().Work()) },
	)
}

// Close ends the journals of a run that stops unfinished, with the trials that the store
// has of it now, and counts those. What later runs compute is then no part of this one.
// Each data set's part is passed to visit.
func (l *Repo) Close(ctx context.Context, run *Run, visit func(*Part)) (protocol.Counts, error) {
	return l.sum(ctx, run, func(info *dataset.Info) (protocol.Counts, error) {
		p, err := l.Part(ctx, run, info)
		if err != nil {
			return protocol.Counts{}, err
		}
		visit(p)
		if !p.journal.closed() {
			_, err = p.Commit(ctx, Turn{len(p.journal.attempts), closing})
		}
		return p.Counts(), err
	})
}

// Reopen lets a new workflow go on with a run, whether that has ended or not.
// It returns the number of the next chunk of each data set's journal.
func (l *Repo) Reopen(ctx context.Context, run *Run) ([]int, error) {
	if err := l.Store.Delete(ctx, run.Keys().Outcome()); err != nil {
		return nil, err
	}
	infos, err := l.Infos(ctx, run)
	if err != nil {
		return nil, err
	}
	next := make([]int, len(infos))
	for i, info := range infos {
		if info == nil {
			continue
		}
		j, err := l.journal(ctx, run, i)
		if err != nil {
			return nil, err
		}
		p, err := l.fold(ctx, run, info, j, len(j.attempts))
		if err != nil {
			return nil, err
		}
		next[i], err = p.Commit(ctx, Turn{len(j.attempts), reopening})
		if err != nil {
			return nil, err
		}
	}
	return next, nil
}
