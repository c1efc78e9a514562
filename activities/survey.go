package activities

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pcsweep/pcsweep/internal/cluster"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

const surveyInterval = 3 * time.Second

// survey returns once the run's share of its pool has changed. Waiting here keeps the workflow's history short.
func (j *job) survey(ctx context.Context, in protocol.Surveying) (protocol.Share, error) {
	if host := j.config.Host; host != nil { // it waits, and so keeps no other activity out
		host.AddPermits(j.info.TaskQueue, 1)
		defer host.AddPermits(j.info.TaskQueue, -1)
	}
	for {
		if share, known := j.share(ctx, in.Pool); known && share != in.Known {
			return share, nil
		}
		select {
		case <-time.After(surveyInterval):
		case <-ctx.Done():
			return in.Known, ctx.Err()
		}
	}
}

// share returns how the run stands on a pool, and whether Temporal has answered.
func (j *job) share(ctx context.Context, pool string) (share protocol.Share, known bool) {
	if j.member == nil || pool == "" {
		return share, true
	}
	others, err := j.member.Others(ctx)
	if err != nil {
		return share, errors.Is(err, cluster.ErrNoList)
	}
	need := j.run.Spec.Needs()
	for _, w := range append(slices.Clone(others), j.member.Self()) {
		if w.Total.GPUs == 0 && w.Name == j.member.Name { // a local worker opens its GPUs only when a sweep asks
			w.Total = j.executor.Total(need.GPUs > 0)
		}
		if packs := w.Total.Holds(need); w.Ready() && w.Serves(j.ref, pool) && packs > 0 {
			share.Packs += packs
			share.Slots += w.Total.CPUs
		}
	}
	sweeps, _ := j.member.Sweeps(ctx, j.ref.Project) // without the count, only sweeps share fairly, and not projects
	share.Sweeps = max(sweeps, 1)
	return share, true
}
