package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// member is a trial that trains with others.
type member struct {
	*attempt
	repo.Assignment
	course    *course
	onDevice  gpu.Trial
	concluded bool
	// sharedID names its training, and shifts are the other trials that score it.
	sharedID string
	shifts   []*member
}

// RunTogether trains trials on a GPU, in as few packs as its memory allows.
func (r *Runner) RunTogether(ctx context.Context, device *gpu.Device, trials []repo.Assignment) error {
	members := r.membersOf(trials)
	err := parallel.Each(len(members), func(i int) error {
		return members[i].contain(func() error { return members[i].begin(ctx, device) })
	})
	for err == nil {
		if members = slices.DeleteFunc(members, func(m *member) bool { return m.concluded }); len(members) == 0 {
			return nil
		}
		if err = ctx.Err(); err == nil {
			err = runPack(ctx, device, members)
		}
	}
	return err
}

// membersOf returns one member for each training.
func (r *Runner) membersOf(trials []repo.Assignment) (members []*member) {
	byTraining := map[string]*member{}
	for _, a := range trials {
		m := &member{attempt: r.newAttempt(a.Trial), Assignment: a}
		m.sharedID = m.trainingID(a.Checkpoints)
		if first := byTraining[m.sharedID]; first != nil && m.sharedID != "" {
			first.shifts = append(first.shifts, m)
			continue
		}
		byTraining[m.sharedID] = m
		members = append(members, m)
	}
	return members
}

// finish stores the results of all the trials that score the member's training.
func (m *member) finish(ctx context.Context, trained *training) error {
	m.concluded = true
	for _, each := range append([]*member{m}, m.shifts...) {
		var result *trial.Result
		var model artifacts.Bundle
		failure, err := study.Contain(func() (err error) {
			result, model, err = each.score(ctx, trained)
			return err
		})
		if err != nil {
			return err
		}
		if err := each.Done(result, model, failure); err != nil {
			return err
		}
	}
	return nil
}

// contain concludes the trial if work meets a failure of its own, and returns any other error.
func (m *member) contain(work func() error) error {
	failure, err := study.Contain(work)
	if failure == nil {
		return err
	}
	m.concluded = true
	for _, each := range append([]*member{m}, m.shifts...) {
		if err := each.Done(nil, nil, failure); err != nil {
			return err
		}
	}
	return nil
}

func (m *member) begin(ctx context.Context, device *gpu.Device) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if stored, err := m.storedTraining(ctx, m.sharedID); err != nil {
		return err
	} else if stored != nil {
		return m.finish(ctx, stored)
	}
	if err := m.load(ctx); err != nil {
		return err
	}
	var state *mlp.State
	if m.course, state, err = m.beginCourse(ctx, m.Checkpoints, sweep.CUDA, device.Name()+" (cuda)"); err != nil {
		return err
	}
	m.onDevice = gpu.Trial{
		Network: m.network(), Options: m.options(), Sets: append([]mlp.Samples{m.inputs.train}, m.inputs.heldOutSamples()...),
		State: state, Epochs: m.course.total, Order: m.order, Seed: m.Seed,
	}
	if m.course.early.patience > 0 {
		return study.Fail(errors.New("patience runs only on the CPU; leave it out, or use --device cpu"))
	}
	if err := m.onDevice.Check(); err != nil {
		return study.Fail(err)
	}
	return nil
}

// runPack concludes as many of the first members as fit on the device.
func runPack(ctx context.Context, device *gpu.Device, members []*member) (err error) {
	trials := make([]gpu.Trial, len(members))
	for i, m := range members {
		trials[i] = m.onDevice
	}
	pack, err := device.Load(trials)
	if errors.Is(err, gpu.ErrTooLarge) {
		return members[0].contain(func() error { return study.Fail(err) })
	} else if err != nil {
		return err
	}
	defer func() {
		if closeErr := pack.Close(); err == nil {
			err = closeErr
		}
	}()
	members = members[:pack.Len()]
	over := func() bool { return !slices.ContainsFunc(members, func(m *member) bool { return !m.concluded }) }
	return pace(ctx, members[0].Checkpoints.Every, over, func(ctx context.Context) error {
		epochs, err := pack.Advance(ctx)
		for i, some := range epochs {
			for _, e := range some {
				members[i].course.record(e)
			}
		}
		return err
	}, func(due bool) error {
		return parallel.Each(len(members), func(i int) error { return members[i].mark(ctx, due, pack, i) })
	})
}

// mark stores a finished trial at once, so that it does not wait for the longest of its pack.
func (m *member) mark(ctx context.Context, due bool, pack *gpu.Pack, i int) error {
	if m.concluded {
		return nil
	}
	if err := m.course.mark(ctx, due, func() (mlp.State, error) { return pack.State(i) }); err != nil || !m.course.over() {
		return err
	}
	return m.contain(func() error {
		final, err := pack.Network(i)
		if err != nil {
			return err
		}
		trained, err := m.conclude(m.course, m.onDevice.Network[0], final)
		if err != nil {
			return err
		}
		return m.finish(context.WithoutCancel(ctx), trained)
	})
}
