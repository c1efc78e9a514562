package worker_test

import (
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/memory"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/worker"
)

var errAway = errors.New("the store is away")

// flakyStore is a directory whose reads fail on demand.
type flakyStore struct {
	artifacts.Store
	fault atomic.Pointer[error]
}

func newStore(t *testing.T) *flakyStore {
	return &flakyStore{Store: Must(artifacts.Open(t.TempDir()))(t)}
}

func (s *flakyStore) failWith(err error) { s.fault.Store(&err) }

func (s *flakyStore) mend() { s.fault.Store(nil) }

func (s *flakyStore) Get(ctx context.Context, key string) (io.ReadCloser, int64, error) {
	if fault := s.fault.Load(); fault != nil {
		return nil, 0, *fault
	}
	return s.Store.Get(ctx, key)
}

// start gives a worker a store if it has none, and stops it when the test ends.
func start(t *testing.T, connection client.Client, options worker.Options) *worker.Worker {
	t.Helper()
	if options.Store == nil {
		options.Store = newStore(t)
	}
	options.CacheDir = t.TempDir()
	w := Must(worker.Start(t.Context(), connection, options))(t)
	t.Cleanup(w.Stop)
	return w
}

func TestDefaultsAreFilledIn(t *testing.T) {
	got := start(t, newCluster(t).dial(t, client.Options{}), worker.Options{}).Options
	if !slices.Equal(got.Pools, []string{"control", "cpu"}) {
		t.Errorf("the pools are %q", got.Pools)
	}
	if got.Slots != runtime.GOMAXPROCS(0) || got.Memory != memory.Budget() || got.CheckpointEvery != 20*time.Second {
		t.Errorf("got %+v", got)
	}
}

func TestGivenOptionsAreKept(t *testing.T) {
	given := worker.Options{Pools: []string{"small", "big", "small"}, Slots: 7, Memory: 64 << 20, CheckpointEvery: time.Hour, Device: "cpu"}
	got := start(t, newCluster(t).dial(t, client.Options{}), given).Options
	if !slices.Equal(got.Pools, []string{"big", "small"}) {
		t.Errorf("the pools are %q", got.Pools)
	}
	if got.Slots != 7 || got.Memory != 64<<20 || got.CheckpointEvery != time.Hour {
		t.Errorf("got %+v", got)
	}
	if !slices.Equal(given.Pools, []string{"small", "big", "small"}) {
		t.Errorf("the caller's pools became %q", given.Pools)
	}
}

func TestOnlyTheControlPoolRunsWorkflows(t *testing.T) {
	c := newCluster(t)
	start(t, c.dial(t, client.Options{}), worker.Options{Pools: []string{"control", "big"}})
	c.awaitPolls(t, "activities of pcsweep-big", "activities of pcsweep-control", "activities of pcsweep-control:2",
		"workflows of pcsweep-control", "workflows of pcsweep-control:2")
}

func TestAWorkerPollsFromStartToStop(t *testing.T) {
	c := newCluster(t)
	ctx, cancel := context.WithCancel(t.Context())
	options := worker.Options{Store: newStore(t), CacheDir: t.TempDir(), Pools: []string{"cpu"}}
	w := Must(worker.Start(ctx, c.dial(t, client.Options{}), options))(t)
	cancel() // the context covers only the start
	c.awaitPolls(t, "activities of pcsweep-cpu")

	w.Stop()
	w.Stop() // a second call does no harm
	c.awaitPolls(t)
	select {
	case err := <-w.Failed():
		t.Errorf("stopping counted as the failure %v", err)
	default:
	}
}

func TestStartSaysWhyItCannot(t *testing.T) {
	away := newStore(t)
	away.failWith(errAway)
	for _, c := range []struct {
		name, namespace string
		options         worker.Options
		want            string
	}{
		{name: "device", options: worker.Options{Store: newStore(t), Device: "tpu"}, want: `must be cpu or cuda, not "tpu"`},
		{name: "store", options: worker.Options{Store: away}, want: errAway.Error()},
		{name: "namespace", namespace: "other", options: worker.Options{Store: newStore(t)}, want: "that namespace is not yours"},
	} {
		t.Run(c.name, func(t *testing.T) {
			connection := newCluster(t).dial(t, client.Options{Namespace: c.namespace})
			c.options.CacheDir = t.TempDir()
			w, err := worker.Start(t.Context(), connection, c.options)
			if w != nil || err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v and %v, want the error %q", w, err, c.want)
			}
		})
	}
}
