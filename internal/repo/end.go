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
func (l *Repo) Close(ctx context.Context, run *Run) (protocol.Counts, error) {
	return l.sum(ctx, run, func(info *dataset.Info) (protocol.Counts, error) {
		p, err := l.Part(ctx, run, info)
		if err != nil {
			return protocol.Counts{}, err
		}
		if !p.journal.closed() {
			_, err = p.Commit(ctx, Turn{len(p.journal.attempts), closing})
		}
		return p.Counts(), err
	})
}

// Count counts the trials that a run's journals name, from the last chunk of each.
// So it takes a few requests, however many trials there are.
func (l *Repo) Count(ctx context.Context, run *Run) (protocol.Counts, error) {
	return l.sum(ctx, run, func(info *dataset.Info) (protocol.Counts, error) {
		j, err := l.journal(ctx, run, run.numberOf(info))
		if err != nil || len(j.attempts) == 0 && !run.hasFormat1() {
			return protocol.Counts{}, err
		}
		if len(j.attempts) > 0 {
			last, err := j.read(ctx, len(j.attempts)-1)
			if err != nil {
				return protocol.Counts{}, err
			} else if last != nil {
				return last.counts, nil
			}
		}
		p, err := l.Part(ctx, run, info)
		if err != nil {
			return protocol.Counts{}, err
		}
		return p.Counts(), nil
	})
}

// sum adds up the counts of the run's data sets that have been read.
func (l *Repo) sum(ctx context.Context, run *Run, count func(*dataset.Info) (protocol.Counts, error)) (protocol.Counts, error) {
	var all protocol.Counts
	infos, err := l.Infos(ctx, run)
	if err != nil {
		return all, err
	}
	seen := map[string]bool{}
	total := run.Spec.Trials()
	for _, info := range infos {
		if info == nil {
			continue
		}
		counts, err := count(info)
		if err != nil {
			return all, err
		}
		grid := info.Data.Hash + info.Data.Own()
		if seen[grid] {
			counts.Reuse()
		}
		seen[grid] = true
		all.Add(counts)
		if counts.Total > 0 { // a search may have spared some
			total += counts.Total - run.Spec.TrialsOn(info.Data.Variant)
		}
	}
	all.Total = total
	return all, nil
}
