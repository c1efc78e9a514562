package ledger

import (
	"context"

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
}

// Walk passes the trials of each of a data set's configurations to visit, in
// the grid's order.
func (r *Results) Walk(ctx context.Context, data sweep.Data, visit func([]Entry) error) error {
	var entries []Entry
	for config := range r.run.Spec.On(data.Kind).Configs() {
		for _, trial := range r.run.Spec.TrialsOf(data, config) {
			entries = append(entries, Entry{Trial: trial})
		}
		if len(entries) >= readAhead {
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
					entries[i].Result, err = r.Of(groupCtx, entries[i].ID)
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
