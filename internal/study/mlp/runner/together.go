package runner

import (
	"context"
	"errors"
	"time"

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
	history  *history
	onDevice gpu.Trial
	// training is set while it needs the device.
	training bool
	final    mlp.Network
	// sharedID names its training, and shifts are the other trials that score it.
	sharedID string
	shifts   []*member
}

// RunTogether trains trials on a GPU, in as few packs as its memory allows.
func (r *Runner) RunTogether(ctx context.Context, device *gpu.Device, turn study.Turn, trials []repo.Assignment) error {
	began := time.Now()
	members := r.membersOf(trials)
	err := parallel.Each(len(members), func(i int) error {
		return members[i].contain(func() error { return members[i].begin(ctx, device) })
	})
	if err != nil {
		return err
	}
	run := &deviceRun{device: device, turn: turn, loading: time.Since(began)}
	return run.train(ctx, members)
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
	if m.history, state, err = m.beginHistory(ctx, m.Checkpoints, sweep.CUDA, device.Name()+" (cuda)"); err != nil {
		return err
	}
	m.onDevice = gpu.Trial{
		Network: m.network(), Options: m.options(), Sets: append([]mlp.Samples{m.inputs.train}, m.inputs.heldOutSamples()...),
		State: state, Epochs: m.history.total, Order: m.order, Seed: m.Seed,
	}
	if m.history.early.patience > 0 {
		return study.Fail(errors.New("patience runs only on the CPU; leave it out, or use --device cpu"))
	}
	if err := m.onDevice.Check(); err != nil {
		return study.Fail(err)
	}
	m.training = true
	return nil
}

// store scores and saves a member that has left the device.
func (m *member) store(ctx context.Context) error {
	return m.contain(func() error {
		trained, err := m.conclude(m.history, m.onDevice.Network[0], m.final)
		if err != nil {
			return err
		}
		return m.finish(context.WithoutCancel(ctx), trained)
	})
}
