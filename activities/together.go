package activities

import (
	"context"
	"errors"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

// suspectGroup is how many trials train together once they have seen several crashes.
const suspectGroup = 32

func (j *job) trainOnGPU(ctx context.Context, in protocol.PackRef) (protocol.Progress, error) {
	return j.withGPU(ctx, func(device *gpu.Device) (protocol.Progress, error) {
		return j.withPack(ctx, in, func(tasks []*task) error { return trainTogether(ctx, device, tasks) })
	})
}

// trainTogether leaves the trials that may crash a worker for last: in small
// groups, and after another crash one by one.
func trainTogether(ctx context.Context, device *gpu.Device, tasks []*task) error {
	if len(tasks) == 0 {
		return nil
	}
	wanted, strikes := make([]bool, len(tasks)), make([]int, len(tasks))
	err := parallel.Each(len(tasks), func(i int) (err error) {
		if wanted[i], err = tasks[i].begin(ctx); wanted[i] && tasks[i].wary(ctx) {
			strikes[i], err = tasks[i].ledger.Strikes(ctx, tasks[i].ID)
		}
		return err
	})
	var bySuspicion [3][]*task
	for i, t := range tasks {
		if suspicion := min(max(strikes[i]-strikesToIsolate+1, 0), 2); wanted[i] {
			bySuspicion[suspicion] = append(bySuspicion[suspicion], t)
		}
	}
	for suspicion, size := range []int{len(tasks), suspectGroup, 1} {
		for group := range slices.Chunk(bySuspicion[suspicion], max(1, min(size, int(float64(len(tasks))*tasks[0].share)))) {
			if err == nil {
				err = trainGroup(ctx, device, group)
			}
		}
	}
	return err
}

func trainGroup(ctx context.Context, device *gpu.Device, tasks []*task) error {
	first, assignments := tasks[0], make([]ledger.Assignment, len(tasks))
	runner, able := first.runner.(registry.GPURunner)
	if !able {
		return unusable("the study %s cannot run on a GPU; use --device cpu", first.study.Name)
	}
	for i, t := range tasks {
		assignments[i] = ledger.Assignment{Trial: t.Trial, Checkpoints: t.checkpoints, Done: func(result ledger.Result, model artifacts.Bundle, failure *study.Failure) error {
			return t.end(ctx, result, model, failure)
		}}
	}
	err := first.guard(ctx, tasks, func() error { return runner.RunTogether(ctx, device, assignments) })
	if failure, judged := errors.AsType[*study.Failure](err); judged { // by the guard, of a trial alone
		return first.end(ctx, nil, nil, failure)
	}
	return err
}
