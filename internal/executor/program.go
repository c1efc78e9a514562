package executor

import (
	"cmp"
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// runPrograms runs the user's program for each trial. Outputs may be gigabytes, so they are uploaded once the slot is free.
func (x *execution) runPrograms(ctx context.Context, runner registry.ProgramRunner) error {
	withOutputs := map[*task]*trial.Result{}
	err := x.onHost(ctx, runner, func(t *task, ctx context.Context) error {
		end, err := t.compute(ctx)
		if err != nil {
			return err
		}
		if end.result != nil && end.result.Outputs != nil {
			t.stamp(end.result)
			withOutputs[t] = end.result
			return nil
		}
		return t.end(ctx, end.result, nil, end.failure)
	})
	x.nearlyDone()
	x.workspace.Flush(ctx) // the workflow queues few programs, and would run dry while a segment fills
	for t, result := range withOutputs {
		failure, storeErr := study.Contain(func() error { return runner.StoreOutputs(ctx, t.Trial, result) })
		if storeErr == nil {
			storeErr = t.end(ctx, result, nil, failure)
			x.workspace.Flush(ctx)
		}
		err = cmp.Or(err, storeErr)
	}
	return err
}

// onHost calls do for each trial, with the cores and GPUs that the sweep asks for.
func (x *execution) onHost(ctx context.Context, runner registry.ProgramRunner, do func(*task, context.Context) error) error {
	host := *x.executor.config.Programs
	host.CPUs = x.need.CPUs
	host.Waiting = x.Observer.Waiting
	host.Note = x.Observer.Note
	host.Reported = func(id string, epoch int, score *float64) {
		if i := slices.IndexFunc(x.tasks, func(t *task) bool { return t.ID == id }); i >= 0 { // or it is one's parent
			x.tasks[i].beat.Score = score
			x.tasks[i].reached(ctx, epoch, false)
		}
	}
	if x.need.GPUs == 0 {
		runner.UseHost(host)
		return x.inTurn(ctx, do)
	}
	return x.withGPUs(ctx, func(lent *loan) error {
		if err := lent.Await(ctx); err != nil {
			return err
		}
		for i, device := range lent.devices {
			host.GPUs = append(host.GPUs, study.GPU{Ordinal: lent.ordinals[i], Name: device.Name()})
		}
		runner.UseHost(host)
		return x.inTurn(ctx, do)
	})
}
