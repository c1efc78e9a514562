package activities

import (
	"context"
	"errors"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/planner"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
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
	runner, tasks := j.study.NewRunner(j.ledger, j.run, j.cache), make([]*task, len(pack.Items))
	for i, item := range pack.Items {
		tasks[i] = &task{lease: l, Item: item, dataset: pack.Dataset, runner: runner, beat: protocol.Heartbeat{Trial: item.ID, Number: i + 1, Of: len(tasks)}}
	}
	err = do(tasks)
	j.progress.Done, j.progress.Notes = pack.Seconds, j.notes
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

// prepare stores what a pack's trials share. A trial's own failure is left for
// train to meet again and record.
func (j *job) prepare(ctx context.Context, in protocol.PackRef) (protocol.Progress, error) {
	return j.eachTrial(ctx, in, func(t *task) error {
		_, err := contain(func() error {
			return t.guard(ctx, []*task{t}, func() error { return t.runner.Prepare(ctx, t.Trial) })
		})
		return err
	})
}

// train stores each result as soon as it is known, so a retry skips those.
func (j *job) train(ctx context.Context, in protocol.PackRef) (protocol.Progress, error) {
	if j.study.RunsCommand {
		return j.runCommands(ctx, in)
	} else if j.run.Spec.Device == sweep.CUDA {
		return j.trainOnGPU(ctx, in)
	}
	return j.eachTrial(ctx, in, func(t *task) error { return t.train(ctx) })
}

func (t *task) train(ctx context.Context) error {
	if wanted, err := t.begin(ctx); err != nil || !wanted {
		return err
	}
	var result ledger.Result
	var model artifacts.Bundle
	failure, err := contain(func() error {
		return t.guard(ctx, []*task{t}, func() (err error) {
			result, model, err = t.runner.Run(ctx, t.Trial, t.checkpoints)
			return err
		})
	})
	if err != nil {
		return err
	}
	return t.end(ctx, result, model, failure)
}

// contain separates a trial's own failure, a panic included, from the errors
// that a retry may mend.
func contain(compute func() error) (failure *study.Failure, err error) {
	err = study.Recover(compute)
	if failure, own := errors.AsType[*study.Failure](err); own {
		return failure, nil
	}
	return nil, err
}
