package repo

import (
	"context"
	"iter"
	"slices"

	"github.com/pcsweep/pcsweep/internal/repo/segment"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// mostRows is about the most results that a walk holds at once.
const mostRows = 1024

// Entry is a trial with its result, which is nil if it is unfinished.
type Entry struct {
	sweep.Trial
	Result *trial.Result
}

// Walk passes the trials of each configuration to visit: in the grid's order, or in
// the order in which a search has proposed them. It reads some megabytes at a time.
func (p *Part) Walk(ctx context.Context, visit func([]Entry) error) error {
	if !p.worthSpooling() {
		return p.WalkSome(ctx, p.Rows(), visit)
	}
	copied, err := p.spoolResults(ctx)
	if err != nil {
		return err
	}
	defer copied.close()
	throughSpool := *p.repo
	throughSpool.Store = copied
	part := *p
	part.repo = &throughSpool
	return part.WalkSome(ctx, p.Rows(), visit)
}

// WalkSome is Walk for some of the part's configurations.
func (p *Part) WalkSome(ctx context.Context, configurations iter.Seq[[]scheduler.Row], visit func([]Entry) error) error {
	var window [][]scheduler.Row
	var count int
	var bytes int64
	for rows := range configurations {
		window = append(window, rows)
		count += len(rows)
		for _, row := range rows {
			bytes += weightOf(row.Outcome)
		}
		if bytes < windowBytes && count < mostRows {
			continue
		}
		if err := p.visitAll(ctx, window, visit); err != nil {
			return err
		}
		window = nil
		count = 0
		bytes = 0
	}
	return p.visitAll(ctx, window, visit)
}

func weightOf(o *trial.Outcome) int64 {
	if o == nil {
		return 0
	}
	return weight(segment.Entry{Segment: segment.Name(o.Segment)}) + o.Length
}

// EachResult reads the results of some outcomes, a window at a time. One that is lost is nil.
func (p *Part) EachResult(ctx context.Context, outcomes []*trial.Outcome, visit func(id string, result *trial.Result)) error {
	for len(outcomes) > 0 {
		window := outcomes[:windowOf(outcomes)]
		outcomes = outcomes[len(window):]
		results, err := p.results(ctx, window)
		if err != nil {
			return err
		}
		for i, result := range results {
			visit(window[i].Trial, result)
		}
	}
	return nil
}

// windowOf returns how many of the first outcomes have results that are read together.
func windowOf(outcomes []*trial.Outcome) (count int) {
	for bytes := int64(0); count < len(outcomes) && bytes < windowBytes; count++ {
		bytes += weightOf(outcomes[count])
	}
	return count
}

func (p *Part) visitAll(ctx context.Context, configurations [][]scheduler.Row, visit func([]Entry) error) error {
	rows := slices.Concat(configurations...)
	outcomes := make([]*trial.Outcome, len(rows))
	for i, row := range rows {
		outcomes[i] = row.Outcome
	}
	results, err := p.results(ctx, outcomes)
	if err != nil {
		return err
	}
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = Entry{row.Trial, results[i]}
		if results[i] != nil && row.StoppedAt > 0 {
			entries[i].Result = results[i].StopAt(row.StoppedAt)
		}
	}
	for _, configuration := range configurations {
		if err := visit(entries[:len(configuration)]); err != nil {
			return err
		}
		entries = entries[len(configuration):]
	}
	return ctx.Err()
}

// Results returns the results of some of the part's trials, with nil for one that is unfinished or lost.
func (p *Part) Results(ctx context.Context, ids ...string) ([]*trial.Result, error) {
	outcomes := make([]*trial.Outcome, len(ids))
	for i, id := range ids {
		outcomes[i] = p.Outcome(id)
	}
	return p.results(ctx, outcomes)
}

// results reads the copies that some outcomes name, which takes no index while they are there.
func (p *Part) results(ctx context.Context, outcomes []*trial.Outcome) ([]*trial.Result, error) {
	copies := make([][]segment.Entry, len(outcomes))
	for i, o := range outcomes {
		if o != nil && o.Status != trial.Failed {
			copies[i] = []segment.Entry{entryOf(o)}
		}
	}
	records, err := p.repo.unlisted(p.run, p.Data.Hash).load(ctx, copies)
	if err != nil {
		return nil, err
	}
	if err := p.replaceLost(ctx, copies, records); err != nil {
		return nil, err
	}
	results := make([]*trial.Result, len(outcomes))
	for i, o := range outcomes {
		if o != nil && o.Status == trial.Failed {
			results[i] = &trial.Result{Status: trial.Failed, Error: o.Error, Run: p.run.ID}
		} else {
			results[i] = p.run.Reduce(decodeResult(records[i].bundle))
		}
	}
	return results, p.addCurves(ctx, outcomes, results)
}

// addCurves gives failed trials their times and what they had reported, which the journal does not have.
func (p *Part) addCurves(ctx context.Context, outcomes []*trial.Outcome, results []*trial.Result) error {
	var failed []*trial.Result
	var keys []segment.Key
	for i, result := range results {
		if result.Is(trial.Failed) {
			failed = append(failed, result)
			keys = append(keys, p.run.failureKey(outcomes[i].Trial))
		}
	}
	if keys == nil {
		return nil
	}
	records, err := p.repo.Records(ctx, p.run, p.Data.Hash)
	if err != nil {
		return err
	}
	failures, err := records.loadKeys(ctx, keys...)
	for i, failure := range failures {
		if stored := decodeResult(failure.bundle); stored != nil {
			failed[i].Epochs = stored.Epochs
			failed[i].EpochNumbers = stored.EpochNumbers
			failed[i].Started = stored.Started
			failed[i].Finished = stored.Finished
			failed[i].Worker = stored.Worker
		}
	}
	return err
}

// replaceLost asks the index for each named copy that could not be read. A removal
// may have moved it to another segment, and failing that any other copy will do.
func (p *Part) replaceLost(ctx context.Context, named [][]segment.Entry, records []loaded) error {
	var places []int
	var keys []segment.Key
	for i, record := range records {
		if named[i] != nil && record.bundle == nil {
			places = append(places, i)
			keys = append(keys, named[i][0].Key)
		}
	}
	if keys == nil {
		return nil
	}
	now, err := p.repo.Records(ctx, p.run, p.Data.Hash)
	if err != nil {
		return err
	}
	copies, err := now.copies(ctx, keys)
	if err != nil {
		return err
	}
	for j, place := range places {
		lost := named[place][0].Segment
		var moved, others []segment.Entry
		for _, e := range copies[j] {
			switch {
			case e.Segment == lost:
			case e.Segment.Origin() == lost.Origin():
				moved = append(moved, e)
			default:
				others = append(others, e)
			}
		}
		copies[j] = slices.Concat(moved, others)
	}
	replacements, err := now.load(ctx, copies)
	for j, replacement := range replacements {
		records[places[j]] = replacement
	}
	return err
}
