package repo

import (
	"context"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// Count counts the trials that a run's journals name, from the last chunk of each.
// So it takes a few requests, however many trials there are, and lags behind the store.
func (l *Repo) Count(ctx context.Context, run *Run) (protocol.Counts, error) {
	return l.sum(ctx, run, func(info *dataset.Info) (protocol.Counts, error) {
		j, err := l.journal(ctx, run, run.NumberOf(info))
		if err != nil || len(j.attempts) == 0 && !run.HasFormat1() {
			return protocol.Counts{}, err
		}
		if counts, found, err := j.lastCounts(ctx); found || err != nil {
			return counts, err
		}
		return l.countPart(ctx, run, info, func(*Part) {})
	})
}

// Recount counts the trials that a run's tables have. For a closed journal that is as cheap as Count.
// Any other is read whole and brought up to date, and its part is passed to visit.
func (l *Repo) Recount(ctx context.Context, run *Run, visit func(*Part)) (protocol.Counts, error) {
	return l.sum(ctx, run, func(info *dataset.Info) (protocol.Counts, error) {
		j, err := l.journal(ctx, run, run.NumberOf(info))
		if err != nil {
			return protocol.Counts{}, err
		}
		if j.closed() {
			if counts, found, err := j.lastCounts(ctx); found || err != nil {
				return counts, err
			}
		}
		return l.countPart(ctx, run, info, visit)
	})
}

// lastCounts finds none if the journal is empty, or its last chunk is damaged.
func (j *journal) lastCounts(ctx context.Context) (counts protocol.Counts, found bool, err error) {
	if len(j.attempts) == 0 {
		return counts, false, nil
	}
	last, err := j.read(ctx, len(j.attempts)-1)
	if err != nil || last == nil {
		return counts, false, err
	}
	return last.counts, true, nil
}

func (l *Repo) countPart(ctx context.Context, run *Run, info *dataset.Info, visit func(*Part)) (protocol.Counts, error) {
	p, err := l.Part(ctx, run, info)
	if err != nil {
		return protocol.Counts{}, err
	}
	visit(p)
	return p.Counts(), nil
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
