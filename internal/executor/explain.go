package executor

import (
	"context"
	"fmt"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study/registry"
)

// Explain computes and stores the explanations that a pack's trials lack. A trial's
// own failure is a note, and the next request tries it again.
func (e *Executor) Explain(ctx context.Context, job *Job) (protocol.PackDone, error) {
	done, err := e.execute(ctx, job, oneCore, (*execution).fetchTable, func(x *execution, ctx context.Context) error {
		return x.inTurn(ctx, (*task).explain)
	})
	done.Segments = nil // they have no trials for the journal
	return done, err
}

// Explaining returns a study's runner as one that explains, or a Refusal.
func Explaining(runner registry.Runner, study string) (registry.ExplainingRunner, error) {
	explaining, ok := runner.(registry.ExplainingRunner)
	if !ok {
		return nil, Refuse("this worker cannot explain the study %s; use one release for the command and the workers", study)
	}
	return explaining, nil
}

func (t *task) explain(ctx context.Context) (err error) {
	failure := t.tooLarge()
	if failure == nil {
		failure, err = t.contain(ctx, func() error { return t.explainAll(ctx) })
	}
	if err != nil {
		return err
	}
	if failure == nil {
		t.progress.Trials.Computed++
		return nil
	}
	t.progress.Trials.Failed++
	t.Observer.Failed(failure)
	t.Observer.Note(fmt.Sprintf("%s: a trial could not be explained: %v", t.Pack.Dataset, failure))
	t.clearStrikes()
	return nil
}

func (t *task) explainAll(ctx context.Context) error {
	runner, err := Explaining(t.runner, t.Study.Name)
	if err != nil {
		return err
	}
	for _, job := range t.Jobs {
		id := t.Study.Explanation(t.Trial, job)
		if t.Again {
			stored, _, err := t.workspace.Explanation(ctx, id)
			if err != nil {
				return err
			} else if stored != nil {
				continue
			}
		}
		explanation, err := runner.Explain(ctx, t.Trial, job)
		if err != nil {
			return err
		}
		if err := t.workspace.SaveExplanation(ctx, id, explanation); err != nil {
			return err
		}
	}
	return nil
}
