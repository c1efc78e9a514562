package repo

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Part is one data set's part of a run: what its journal says, and what has been added since.
type Part struct {
	*scheduler.State
	Info *dataset.Info

	repo    *Repo
	run     *Run
	journal *journal
	// damaged is set if a chunk of the journal could not be read.
	damaged bool
	// added holds the events that the journal lacks.
	added   trial.Log
	records *Records // nil until they are needed
}

// Part returns a data set's part of a run, for reading. Where the run may still be going,
// it also has the trials that were stored after the journal's last chunk.
func (l *Repo) Part(ctx context.Context, run *Run, info *dataset.Info) (*Part, error) {
	j, err := l.journal(ctx, run, run.NumberOf(info))
	if err != nil {
		return nil, err
	}
	p, err := l.fold(ctx, run, info, j, len(j.attempts))
	if err != nil || p.Over() || j.closed() && !p.damaged {
		return p, err
	}
	// Only where decisions were never written down, or are lost, does a reader make them again.
	decide := p.damaged || run.HasFormat1()
	if !decide && run.Spec.Search != nil {
		ended, err := l.Ended(ctx, run)
		if err != nil {
			return nil, err
		}
		decide = ended.Complete()
	}
	return p, p.catchUp(ctx, catching{decide: decide})
}

// PartBefore returns a data set's part of a run as it was before a turn, for the holder of that.
func (l *Repo) PartBefore(ctx context.Context, run *Run, info *dataset.Info, t Turn) (*Part, error) {
	j := &journal{repo: l, folder: run.Keys().Journal(run.NumberOf(info))}
	if t.Chunk > 0 {
		var err error
		if j, err = l.journal(ctx, run, run.NumberOf(info)); err != nil {
			return nil, err
		}
	}
	return l.fold(ctx, run, info, j, t.Chunk)
}

// NumberOf returns a data set's place among the run's.
func (r *Run) NumberOf(info *dataset.Info) int {
	return slices.Index(r.Spec.DatasetNames(), info.Name)
}

func (l *Repo) fold(ctx context.Context, run *Run, info *dataset.Info, j *journal, count int) (*Part, error) {
	p := &Part{State: scheduler.New(run.Spec, info.Data), Info: info, repo: l, run: run, journal: j}
	p.Repeats = run.Spec.On(info.Data.Variant).RepeatsAt(p.highestRank())
	if count == 0 && run.HasFormat1() {
		return p, p.restoreSearch(ctx)
	}
	chunks, err := j.readFirst(ctx, count)
	if err != nil {
		return nil, err
	}
	for _, c := range chunks {
		if c == nil {
			p.damaged = true
			continue
		}
		for e := range c.events.All() {
			p.Apply(e)
		}
	}
	return p, nil
}

func (p *Part) add(events ...trial.Event) {
	for _, e := range events {
		p.Apply(e)
		p.added.Append(e)
	}
}

// Records returns the records on the part's data.
func (p *Part) Records(ctx context.Context) (*Records, error) {
	if p.records != nil {
		return p.records, nil
	}
	records, err := p.repo.Records(ctx, p.run, p.Data.Hash)
	if err == nil {
		p.records = records
	}
	return records, err
}

// catching says how a part catches up with the store.
type catching struct {
	// decide lets a search go on for as long as the store has the trials that it asks for.
	decide bool
	// models is as for Records.Outcomes.
	models bool
}

// catchUp adds the outcomes that the store has of the part's unfinished trials.
func (p *Part) catchUp(ctx context.Context, how catching) error {
	for {
		if err := p.addStored(ctx, how.models); err != nil || !how.decide {
			return err
		}
		decision, made := p.Decide()
		if !made {
			return nil
		}
		p.add(decision)
	}
}

func (p *Part) addStored(ctx context.Context, models bool) error {
	var ids []string
	for id := range p.EachUnfinished() {
		ids = append(ids, id)
		if len(ids) < mostLookups {
			continue
		}
		if err := p.addStoredAmong(ctx, ids, models); err != nil {
			return err
		}
		ids = nil
	}
	return p.addStoredAmong(ctx, ids, models)
}

func (p *Part) addStoredAmong(ctx context.Context, ids []string, models bool) error {
	if ids == nil {
		return nil
	}
	records, err := p.Records(ctx)
	if err != nil {
		return err
	}
	outcomes, err := records.Outcomes(ctx, ids, models)
	for _, outcome := range outcomes {
		if outcome != nil && !p.Outdated(outcome) {
			p.add(trial.Event{Finished: outcome})
		}
	}
	return err
}

// Commit writes what has been added as the turn's chunk, and returns the number of the next chunk.
func (p *Part) Commit(ctx context.Context, t Turn) (next int, err error) {
	// A later attempt must write even nothing, since an earlier one may have written something.
	if p.added.Len() == 0 && t.Attempt == 1 {
		return t.Chunk, nil
	}
	if err := p.journal.write(ctx, t, chunk{p.added, p.Counts()}); err != nil {
		return 0, err
	}
	p.added = trial.Log{}
	return t.Chunk + 1, nil
}

// Compact merges the small files of the index, if there are many.
func (p *Part) Compact(ctx context.Context) error {
	records, err := p.Records(ctx)
	if err != nil {
		return err
	}
	return records.partition.Compact(ctx, records.listing.index)
}
