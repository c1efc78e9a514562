package runner

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// arrival is about the time that a pack needs to reach a worker and fetch its inputs.
const arrival = 500 * time.Millisecond

// deviceRun keeps a GPU training some members, while the host scores and stores those that have finished.
type deviceRun struct {
	device *gpu.Device
	turn   study.Turn
	// loading is what the host took to get the members ready. The next pack will take about as long.
	loading time.Duration
	storing errgroup.Group
	// oneAtATime bounds the work of storing, each call of which is parallel in itself.
	oneAtATime sync.Mutex
	// storeFailed tells the training that going on is of no use.
	storeFailed atomic.Bool
}

func (r *deviceRun) train(ctx context.Context, members []*member) error {
	if err := r.turn.Await(ctx); err != nil {
		return err
	}
	var err error
	for err == nil {
		members = stillTraining(members)
		if len(members) == 0 {
			r.turn.Over()
			break
		}
		err = ctx.Err()
		if err == nil {
			err = r.runPack(ctx, members)
		}
	}
	storeErr := r.storing.Wait()
	if errors.Is(err, storeErr) {
		return err
	}
	return errors.Join(err, storeErr)
}

func stillTraining(members []*member) []*member {
	return slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !m.training })
}

// runPack trains as many of the first members as fit on the device.
func (r *deviceRun) runPack(ctx context.Context, members []*member) (err error) {
	trials := make([]gpu.Trial, len(members))
	for i, m := range members {
		trials[i] = m.onDevice
	}
	pack, err := r.device.Load(trials)
	if errors.Is(err, gpu.ErrTooLarge) {
		members[0].training = false
		return members[0].contain(func() error { return study.Fail(err) })
	} else if err != nil {
		return err
	}
	defer func() {
		closeErr := pack.Close()
		if err == nil {
			err = closeErr
		}
	}()
	isLast := pack.Len() == len(members)
	members = members[:pack.Len()]
	over := func() bool { return !slices.ContainsFunc(members, func(m *member) bool { return m.training }) }
	advance := func(ctx context.Context) error {
		timeLeft, err := advanceAll(ctx, pack, members)
		if err == nil && isLast && timeLeft < r.loading+arrival {
			r.turn.NearlyOver()
		}
		return err
	}
	return pace(ctx, members[0].Checkpoints.Every, over, advance, func(due bool) error { return r.mark(ctx, due, pack, members) })
}

// advanceAll records some more epochs, and returns how long the longest member would still take at their pace.
func advanceAll(ctx context.Context, pack *gpu.Pack, members []*member) (timeLeft time.Duration, err error) {
	began := time.Now()
	epochs, err := pack.Advance(ctx)
	done := 1
	left := 0
	for i, some := range epochs {
		m := members[i]
		if !m.training { // a rule has stopped it, and the device goes on
			continue
		}
		for _, e := range some {
			m.history.record(e)
		}
		done = max(done, len(some))
		if !m.history.over() {
			left = max(left, m.history.total-m.history.epochs)
		}
	}
	return time.Since(began) / time.Duration(done) * time.Duration(left), err
}

// mark stores the finished members at once, so that they do not wait for the longest of their pack.
func (r *deviceRun) mark(ctx context.Context, due bool, pack *gpu.Pack, members []*member) error {
	before := stillTraining(members)
	err := parallel.Each(len(members), func(i int) error { return members[i].mark(ctx, due, pack, i) })
	finished := slices.DeleteFunc(before, func(m *member) bool { return m.training })
	if len(finished) > 0 {
		r.storing.Go(func() error { return r.store(ctx, finished) })
	}
	if err == nil && r.storeFailed.Load() {
		return r.storing.Wait()
	}
	return err
}

func (r *deviceRun) store(ctx context.Context, finished []*member) error {
	r.oneAtATime.Lock()
	defer r.oneAtATime.Unlock()
	err := parallel.Each(len(finished), func(i int) error { return finished[i].store(ctx) })
	if err != nil {
		r.storeFailed.Store(true)
	}
	return err
}

// mark takes a member's final network off the device, if its training is over.
func (m *member) mark(ctx context.Context, due bool, pack *gpu.Pack, i int) error {
	if !m.training {
		return nil
	}
	err := m.history.mark(ctx, due, func() (mlp.State, error) { return pack.State(i) })
	if err != nil || !m.history.over() {
		return err
	}
	m.final, err = pack.Network(i)
	m.training = err != nil
	return err
}
