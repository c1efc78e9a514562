package ledger

import (
	"context"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Results are fetched some at a time, which hides the latency of S3.
const (
	readers   = 16
	readAhead = 128
)

// Entry is a trial with its result, which is nil if it is unfinished.
type Entry struct {
	sweep.Trial
	Result Result
	// Stored is the trial as it is trained. Before a search's last rung, it is shorter than Params say.
	Stored sweep.Trial

	stoppedAt int
	undecided bool
}

func entriesOf(trials []sweep.Trial) []Entry {
	entries := make([]Entry, len(trials))
	for i, t := range trials {
		entries[i] = Entry{Trial: t, Stored: t}
	}
	return entries
}

// configurations yields the trials of each of a data set's configurations, without
// results: in the grid's order, or in the order in which a search has proposed them.
func (r *Results) configurations(ctx context.Context, data sweep.Data) (iter.Seq[[]Entry], error) {
	spec := r.run.Spec
	if spec.Search == nil {
		return func(yield func([]Entry) bool) {
			for config := range spec.On(data.Variant).Configs() {
				if !yield(entriesOf(spec.TrialsOf(data, config))) {
					return
				}
			}
		}, nil
	}
	s, err := r.Search(ctx, data)
	return func(yield func([]Entry) bool) {
		for _, c := range s.Candidates {
			if !yield(s.entries(spec, data, c)) {
				return
			}
		}
	}, err
}

// Trials yields every trial that the run has had or awaits on a data set, with those of a search's earlier rungs.
func (r *Results) Trials(ctx context.Context, data sweep.Data) (iter.Seq[sweep.Trial], error) {
	spec := r.run.Spec
	configs := spec.On(data.Variant).Configs()
	if spec.Search != nil {
		s, err := r.Search(ctx, data)
		if err != nil {
			return nil, err
		}
		configs = spec.Tried(&s.Trace)
	}
	return func(yield func(sweep.Trial) bool) {
		for c := range configs {
			for _, t := range spec.TrialsOf(data, c) {
				if !yield(t) {
					return
				}
			}
		}
	}, nil
}

// Walk passes the trials of each of a data set's configurations to visit.
func (r *Results) Walk(ctx context.Context, data sweep.Data, visit func([]Entry) error) error {
	configurations, err := r.configurations(ctx, data)
	if err != nil {
		return err
	}
	return r.walk(ctx, configurations, visit)
}

func (r *Results) walk(ctx context.Context, configurations iter.Seq[[]Entry], visit func([]Entry) error) error {
	var entries []Entry
	for more := range configurations {
		if entries = append(entries, more...); len(entries) >= readAhead {
			if err := r.visitAll(ctx, entries, visit); err != nil {
				return err
			}
			entries = nil
		}
	}
	return r.visitAll(ctx, entries, visit)
}

func (r *Results) visitAll(ctx context.Context, entries []Entry, visit func([]Entry) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	for first := range min(readers, len(entries)) {
		group.Go(func() (err error) {
			for i := first; i < len(entries) && err == nil; i += readers {
				if err = groupCtx.Err(); err == nil {
					err = r.fill(groupCtx, &entries[i])
				}
			}
			return err
		})
	}
	err := group.Wait()
	for seeds := len(r.run.Spec.Seeds); len(entries) > 0 && err == nil; entries = entries[seeds:] {
		err = visit(entries[:seeds])
	}
	return err
}

func (r *Results) fill(ctx context.Context, e *Entry) (err error) {
	if e.undecided {
		return nil
	}
	if e.Result, err = r.Of(ctx, e.ID); e.Result != nil && e.stoppedAt > 0 {
		e.Result = e.Result.stopped(e.stoppedAt)
	}
	return err
}
