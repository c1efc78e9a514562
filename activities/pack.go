package activities

import (
	"context"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/planner"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// withPack loads and admits a pack, and passes its trials to do. A lost pack is
// done at once: Collect finds its trials missing, and the workflow plans them again.
func (j *job) withPack(ctx context.Context, in protocol.PackRef, do func([]*task) error) (protocol.Progress, error) {
	var pack planner.Pack
	if _, err := j.ledger.Found(artifacts.ReadJSON(ctx, j.config.Store, j.run.Keys().Pack(in.List, in.Pack), &pack)); err != nil {
		return protocol.Progress{}, err
	}
	l, err := j.admit(ctx, &pack)
	if err != nil {
		return protocol.Progress{}, err
	}
	defer l.release()
	tasks := make([]*task, len(pack.Items))
	for i, item := range pack.Items {
		tasks[i] = &task{lease: l, Item: item, dataset: pack.Dataset, beat: protocol.Heartbeat{Trial: item.ID, Number: i + 1, Of: len(tasks)}}
	}
	began := time.Now()
	err = do(tasks)
	j.progress.Done, j.progress.Spent, j.progress.Notes = pack.Seconds, time.Since(began).Seconds(), j.notes
	return j.progress, err
}

func (j *job) eachTrial(ctx context.Context, in protocol.PackRef, do func(*task) error) (protocol.Progress, error) {
	return j.withPack(ctx, in, func(tasks []*task) error {
		for _, t := range tasks {
			if j.heartbeat.Store(new(t.beat)); ctx.Err() != nil {
				return ctx.Err()
			}
			if err := do(t); err != nil {
				return err
			}
		}
		return nil
	})
}
