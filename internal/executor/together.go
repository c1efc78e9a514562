package executor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

// suspectGroup is how many trials train together once they have seen several crashes.
const suspectGroup = 32

// trainTogether leaves the trials that may crash a worker for last: in small
// groups, and after another crash one by one.
func (x *execution) trainTogether(ctx context.Context, device *gpu.Device, turn study.Turn) error {
	strikes, err := parallel.Map(x.tasks, func(t *task) (int, error) {
		if !x.afterCrash() {
			return 0, nil
		}
		return x.Repo.Strikes(ctx, t.ID)
	})
	if err != nil {
		return err
	}
	var trusted, suspects, loners []*task
	for i, t := range x.tasks {
		switch failure := t.tooLarge(); {
		case failure != nil:
			if err := t.end(ctx, nil, nil, failure); err != nil {
				return err
			}
		case strikes[i] < strikesToIsolate:
			trusted = append(trusted, t)
		case strikes[i] == strikesToIsolate:
			suspects = append(suspects, t)
		default:
			loners = append(loners, t)
		}
	}
	room := max(1, int(float64(len(x.Pack.Items))*x.lease.share))
	groups := slices.Collect(slices.Chunk(trusted, room))
	groups = slices.AppendSeq(groups, slices.Chunk(suspects, min(room, suspectGroup)))
	groups = slices.AppendSeq(groups, slices.Chunk(loners, 1))
	for i, group := range groups {
		own := turn
		if i < len(groups)-1 || x.afterCrash() { // a crash must be blamed on one pack
			own = midTurn{turn}
		}
		if err := x.trainGroup(ctx, device, own, group); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) trainGroup(ctx context.Context, device *gpu.Device, turn study.Turn, tasks []*task) error {
	runner, able := x.runner.(registry.GPURunner)
	if !able {
		return Refuse("the study %s cannot run on a GPU; use --device cpu", x.Study.Name)
	}
	watching, stop := context.WithCancel(ctx)
	defer stop()
	var assignments []repo.Assignment
	for _, t := range tasks {
		t.started = time.Now()
		failure, err := study.Contain(func() error { return x.findOrigin(ctx, t.Trial, t.checkpoints, aloneOn(device, midTurn{turn}, runner)) })
		if failure != nil {
			if err := t.end(ctx, nil, nil, failure); err != nil {
				return err
			}
			continue
		}
		if err != nil {
			return err
		}
		t.watch(watching)
		done := func(result *trial.Result, model artifacts.Bundle, failure *study.Failure) error {
			return t.end(ctx, result, model, failure)
		}
		assignments = append(assignments, repo.Assignment{Trial: t.Trial, Checkpoints: t.checkpoints, Done: done})
	}
	err := x.guard(ctx, tasks, func() error { return runner.RunTogether(ctx, device, turn, assignments) })
	if failure, judged := errors.AsType[*study.Failure](err); judged { // by the guard, of a trial alone
		return tasks[0].end(ctx, nil, nil, failure)
	}
	return err
}

// aloneOn trains one trial on a GPU.
func aloneOn(device *gpu.Device, turn study.Turn, runner registry.GPURunner) train {
	return func(ctx context.Context, t sweep.Trial, checkpoints *repo.Checkpoints) (result *trial.Result, err error) {
		var failure *study.Failure
		done := func(gave *trial.Result, _ artifacts.Bundle, failed *study.Failure) error {
			result = gave
			failure = failed
			return nil
		}
		err = runner.RunTogether(ctx, device, turn, []repo.Assignment{{Trial: t, Checkpoints: checkpoints, Done: done}})
		if err == nil && failure != nil {
			return nil, failure
		}
		return result, err
	}
}
