package cluster

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// A poll lasts for a minute, and Temporal remembers a poller for much longer.
const pollTime = 70 * time.Second

// Roster is Workers, together with those that are known only by their polls of some
// pools: workers of the first release, or all of them where Temporal keeps no list.
func (c Cluster) Roster(ctx context.Context, pools ...string) ([]protocol.Worker, error) {
	workers, err := c.Workers(ctx)
	if err != nil && !errors.Is(err, ErrNoList) {
		return nil, err
	}
	listed := err == nil
	for _, w := range workers {
		pools = append(pools, w.Pools...)
	}
	for _, pool := range slices.Compact(slices.Sorted(slices.Values(pools))) {
		queue, err := c.Client.DescribeTaskQueue(ctx, protocol.TaskQueue(pool), enumspb.TASK_QUEUE_TYPE_ACTIVITY)
		if err != nil {
			return nil, err
		}
		for _, poller := range queue.GetPollers() {
			name, firstRelease := strings.CutSuffix(poller.GetIdentity(), "@")
			if listed && !firstRelease || time.Since(poller.GetLastAccessTime().AsTime()) > pollTime {
				continue
			}
			i := slices.IndexFunc(workers, func(w protocol.Worker) bool { return w.Name == name })
			if i < 0 {
				i = len(workers)
				workers = append(workers, protocol.Worker{Name: name, Seen: time.Now().UTC()})
			}
			workers[i].Pools = append(workers[i].Pools, pool)
			if firstRelease {
				workers[i].Trouble = "it is of a release with store format 1; upgrade it"
			}
		}
	}
	slices.SortFunc(workers, byName)
	return workers, nil
}

func byName(a, b protocol.Worker) int { return strings.Compare(a.Name, b.Name) }
