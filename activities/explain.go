package activities

import (
	"context"
	"fmt"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/planner"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
)

// planExplanations stores the packs of a data set's missing explanations.
func (j *job) planExplanations(ctx context.Context, in protocol.DatasetRef) (protocol.Planned, error) {
	runner, err := j.explaining()
	if err != nil {
		return protocol.Planned{}, err
	}
	return j.planWith(ctx, in, "explain", func(info *dataset.Info) (*planner.Plan, error) {
		return planner.Explanations(ctx, j.ledger, j.run, j.study.Study, info, in.Request, runner.Price)
	})
}

// explain stores each explanation as soon as it is known, so a retry skips those.
// A trial's own failure is a note, and the next request tries it again.
func (j *job) explain(ctx context.Context, in protocol.PackRef) (protocol.Progress, error) {
	return j.eachTrial(ctx, in, func(t *task) (err error) {
		failure := t.tooLarge()
		if failure == nil {
			failure, err = study.Contain(func() error { return t.guard(ctx, []*task{t}, func() error { return t.explainAll(ctx) }) })
		}
		if err != nil {
			return err
		} else if failure == nil {
			j.progress.Trials.Computed++
			return nil
		}
		logPanic(ctx, failure)
		j.progress.Trials.Failed++
		j.note(fmt.Sprintf("%s: a trial could not be explained: %v", t.dataset, failure))
		return t.ledger.ClearStrikes(ctx, t.ID)
	})
}

func (j *job) explaining() (registry.ExplainingRunner, error) {
	if runner, ok := j.runner.(registry.ExplainingRunner); ok {
		return runner, nil
	}
	return nil, unusable("this worker cannot explain the study %s; use one release for the command and the workers", j.study.Name)
}

func (t *task) explainAll(ctx context.Context) error {
	runner, err := t.explaining()
	if err != nil {
		return err
	}
	for _, job := range t.Jobs {
		id := t.study.Explanation(t.Trial, job)
		e, stale, err := t.ledger.Explanation(ctx, t.run, id)
		if e == nil && err == nil {
			if e, err = runner.Explain(ctx, t.Trial, job); err == nil {
				err = t.ledger.SaveExplanation(context.WithoutCancel(ctx), t.run, id, stale, e)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
