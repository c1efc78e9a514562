package executor

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// fetchInputs brings what the pack's trials will read into the worker's cache on disk.
func (x *execution) fetchInputs(ctx context.Context) error {
	return parallel.All(
		func() error { return x.fetchTable(ctx) },
		func() error { return x.fetchFiles(ctx) },
		func() error { return x.fetchPreparations(ctx) },
	)
}

func (x *execution) fetchTable(ctx context.Context) error {
	spec := x.Run.Spec
	source := spec.Datasets[slices.Index(spec.DatasetNames(), x.Pack.Dataset)]
	if source.Kind() != sweep.Tabular {
		return nil
	}
	return x.workspace.PrefetchTable(ctx, x.dataHash())
}

func (x *execution) fetchFiles(ctx context.Context) error {
	command := x.Run.Spec.Command
	if command == nil {
		return nil
	}
	hashes := map[string]bool{}
	for _, t := range x.tasks {
		for _, file := range slices.Concat(command.Files, x.Run.Spec.NamedBy(t.Params, t.Seed)) {
			hashes[file.SHA256] = true
		}
	}
	return x.workspace.PrefetchFiles(ctx, slices.Collect(maps.Keys(hashes)))
}

func (x *execution) fetchPreparations(ctx context.Context) error {
	if x.Study.Prepared == nil || x.Study.Unprepared || x.Repo.Disk == nil {
		return nil
	}
	ids := map[string]bool{}
	for _, t := range x.tasks {
		for _, id := range x.Study.Prepared(t.Trial, nil) {
			ids[id] = true
		}
	}
	return x.workspace.PrefetchPreparations(ctx, slices.Collect(maps.Keys(ids)))
}

// fetchForTraining also counts the trials that are stored already, and drops them from the pack.
func (x *execution) fetchForTraining(ctx context.Context) error {
	if err := x.dropStored(ctx); err != nil || len(x.tasks) == 0 {
		return err
	}
	return parallel.All(
		func() error { return x.fetchInputs(ctx) },
		func() error { return x.fetchCheckpoints(ctx) },
	)
}

func (x *execution) dropStored(ctx context.Context) error {
	ids := make([]string, len(x.tasks))
	for i, t := range x.tasks {
		ids[i] = t.ID
	}
	outcomes, err := x.workspace.NewOutcomes(ctx, ids)
	if err != nil {
		return err
	}
	var left []*task
	for i, t := range x.tasks {
		if outcomes[i] == nil || outcomes[i].Status == trial.Stopped && !t.Watched { // the search has revived it
			left = append(left, t)
		} else {
			t.count(outcomes[i])
		}
	}
	x.tasks = left
	return nil
}

// A pack that waits for a slot holds about this much of its checkpoints. The rest is read when it is needed.
const prefetchedBytes = 64 << 20

func (x *execution) fetchCheckpoints(ctx context.Context) error {
	spec := x.Run.Spec
	length := x.Study.Length
	// A trial may then go on from one that ends while this pack runs.
	borrows := spec.KeepCheckpoints && len(spec.Values(length)) > 1
	var held atomic.Int64
	return parallel.Each(len(x.tasks), func(i int) (err error) {
		t := x.tasks[i]
		t.checkpoints = x.checkpointsOf(t.Trial)
		t.checkpoints.Keep = t.Keep
		t.checkpoints.Followed = t.Followed
		t.checkpoints.Reached = func(epoch int, saved bool) { t.reached(ctx, epoch, saved) }
		if t.Earlier != nil && held.Load() < prefetchedBytes {
			if t.checkpoints.Origin, err = x.storedOrigin(ctx, t.Trial); err != nil {
				return err
			}
			held.Add(int64(t.checkpoints.Origin.Bytes()))
		}
		switch {
		case borrows:
		case !t.Resumes && !x.Again:
			t.checkpoints.AssumeNone()
		case held.Load() < prefetchedBytes:
			bytes, err := t.checkpoints.Prefetch(ctx, t.Params.Int(length))
			held.Add(int64(bytes))
			return err
		}
		return nil
	})
}
