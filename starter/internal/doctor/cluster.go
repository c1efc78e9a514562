package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	taskqueuepb "go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/pcsweep/pcsweep/internal/cluster"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Temporal checks the namespace and what sharing needs of the server. It reports whether sweeps can be submitted.
func (e *Exam) Temporal(ctx context.Context, c cluster.Cluster) (usable bool) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := c.Check(ctx); err != nil {
		advice := "check TEMPORAL_NAMESPACE and TEMPORAL_API_KEY"
		if _, missing := errors.AsType[*serviceerror.NamespaceNotFound](err); missing {
			advice = "set TEMPORAL_NAMESPACE, or create this one with `temporal operator namespace create`"
		}
		e.Fail("temporal", err, advice)
		return false
	}
	e.Pass("temporal", fmt.Sprintf("the namespace %s answers", c.Namespace))

	if _, err := c.Workers(ctx); err != nil {
		e.Warn("temporal", err.Error(), "without that list, one unfit worker can fail a sweep, and a long queue can hold others up")
	}
	partitions, _ := c.Client.WorkflowService().ListTaskQueuePartitions(ctx, &workflowservice.ListTaskQueuePartitionsRequest{ // not every key may ask
		Namespace: c.Namespace,
		TaskQueue: &taskqueuepb.TaskQueue{Name: protocol.TaskQueue(protocol.CPUPool), Kind: enumspb.TASK_QUEUE_KIND_NORMAL},
	})
	if count := len(partitions.GetActivityTaskQueuePartitions()); count > 1 {
		e.Warn("sharing", fmt.Sprintf("a pool's queue has %d partitions, and priorities and turns hold only within each", count),
			"set matching.numTaskqueueReadPartitions and matching.numTaskqueueWritePartitions to 1, and matching.enableFairness to true")
	}
	return true
}

// Pools checks that each of some pools has a worker, and that every worker agrees with this command.
func (e *Exam) Pools(ctx context.Context, c cluster.Cluster, pools []string, store string) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	workers, err := c.Roster(ctx, pools...)
	if err != nil {
		e.Fail("pools", err, "")
		return
	}
	workers = slices.DeleteFunc(workers, func(w protocol.Worker) bool { return !w.Alive() })
	for _, w := range workers {
		pools = append(pools, w.Pools...)
	}
	for _, pool := range slices.Compact(slices.Sorted(slices.Values(pools))) {
		e.pool(pool, workers)
	}
	for _, w := range workers {
		e.worker(w, store)
	}
}

func (e *Exam) pool(name string, workers []protocol.Worker) {
	ready, slots := 0, 0
	for _, w := range workers {
		if w.Ready() && slices.Contains(w.Pools, name) {
			ready++
			slots += w.Total.CPUs
		}
	}
	switch {
	case ready == 0:
		e.Fail("pool "+name, errors.New("no worker is ready"), "start one with `pcsweep worker --pool` and this name")
	case name == protocol.ControlPool || slots == 0:
		e.Pass("pool "+name, phrase.Count(ready, "worker"))
	default:
		e.Pass("pool "+name, phrase.Count(ready, "worker")+" with "+phrase.Count(slots, "slot"))
	}
}

func (e *Exam) worker(w protocol.Worker, store string) {
	check := "worker " + w.Name
	if w.Trouble != "" {
		e.Warn(check, "it has stepped aside: "+w.Trouble, "")
	}
	if w.Version == "" { // it is known only by its polls
		return
	}
	if w.Version != protocol.Version() {
		e.Warn(check, fmt.Sprintf("it is pcsweep %s, and this is %s", w.Version, protocol.Version()), "use one release for both; it declines the sweeps that it would run differently")
	}
	if store != "" && w.Store != store {
		e.Warn(check, fmt.Sprintf("its store is %s, and this command's is %s", w.Store, store), "give both the same --store, unless these are two ways to one folder")
	}
	if slices.Contains(w.Pools, sweep.GPUPool) && w.Total.GPUs == 0 {
		e.Warn(check, "it serves the pool gpu without a GPU", "start it with --device cuda")
	}
}
