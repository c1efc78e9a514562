package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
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
}

// RunTogether trains trials on a GPU, in as few packs as its memory allows.
func (r *Runner) RunTogether(ctx context.Context, device *gpu.Device, trials []repo.Assignment) error {
	members := make([]*member, len(trials))
	err := parallel.Each(len(trials), func(i int) error {
		members[i] = &member{attempt: r.newAttempt(trials[i].Trial), Assignment: trials[i]}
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

// contain concludes the trial if work meets a failure of its own, and returns any other error.
func (m *member) contain(work func() error) error {
	failure, err := study.Contain(work)
	if failure != nil {
		m.concluded = true
		return m.Done(nil, nil, failure)
	}
	return err
}

func (m *member) begin(ctx context.Context, device *gpu.Device) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := m.load(ctx); err != nil {
		return err
	}
	var state *mlp.State
	if m.course, state, err = m.beginCourse(ctx, m.Checkpoints, sweep.CUDA, device.Name()+" (cuda)"); err != nil {
		return err
	}
	m.onDevice = gpu.Trial{
		Network: m.network(), Options: m.options(), Sets: append([]mlp.Samples{m.inputs.train}, m.inputs.heldOut...),
		State: state, Epochs: m.course.total, Order: m.order, Seed: m.Seed,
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
		result, model, err := m.conclude(m.course, m.onDevice.Network[0], final)
		if err != nil {
			return err
		}
		m.concluded = true
		return m.Done(result, model, nil)
	})
}
