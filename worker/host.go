package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"go.temporal.io/sdk/client"
	"golang.org/x/sync/singleflight"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cluster"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

const (
	examinationTimeout = 15 * time.Second
	// A worker that has stepped aside examines itself this often.
	recoveryInterval = 2 * time.Second
)

// host is the worker as its activities see it. It steps aside while it is unwell.
type host struct {
	options Options
	member  *cluster.Member
	permits map[string]*permits // by task queue
	// suspicion wakes watch.
	suspicion    chan struct{}
	examinations singleflight.Group
}

func newHost(c client.Client, o Options) *host {
	self := protocol.Worker{Name: o.Name, Version: protocol.Version(), Pools: o.Pools, Store: o.Store.String(), Commands: o.AllowCommands || o.LocalFiles}
	h := &host{options: o, permits: map[string]*permits{}, suspicion: make(chan struct{}, 1)}
	h.member = cluster.NewMember(cluster.Cluster{Client: c, Namespace: o.Namespace}, self)
	for _, pool := range o.Pools {
		count := o.Slots
		if pool == protocol.ControlPool {
			count = controlActivities
		}
		for _, taskQueue := range taskQueuesOf(pool) {
			h.permits[taskQueue] = newPermits(count)
		}
	}
	return h
}

func (h *host) Member() *cluster.Member { return h.member }

func (h *host) AddPermits(taskQueue string, count int) { h.permits[taskQueue].add(count) }

func (h *host) Rest(taskQueue string) { h.permits[taskQueue].rest() }

func (h *host) Served(taskQueue string) { h.permits[taskQueue].served() }

// Examine returns what is wrong with the worker, if anything, and steps aside or comes back accordingly.
func (h *host) Examine(ctx context.Context) error {
	_, trouble, _ := h.examinations.Do("", func() (any, error) {
		trouble := h.diagnose(context.WithoutCancel(ctx))
		if !h.options.LocalFiles { // nobody could take that one's place
			h.setTrouble(trouble)
		}
		return nil, trouble
	})
	if trouble != nil {
		h.suspect()
	}
	return trouble
}

// suspect has the worker examined soon.
func (h *host) suspect() {
	select {
	case h.suspicion <- struct{}{}:
	default:
	}
}

// watch examines the worker after each suspicion, which a failed examination renews.
func (h *host) watch(ctx context.Context) {
	for {
		select {
		case <-h.suspicion:
			h.examineUntilStopped(ctx)
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(recoveryInterval):
		case <-ctx.Done():
			return
		}
	}
}

// examineUntilStopped gives a store that hangs only a moment to hold up the worker's end.
func (h *host) examineUntilStopped(ctx context.Context) {
	examined := make(chan error, 1) // it has acted on what it found
	go func() { examined <- h.Examine(ctx) }()
	select {
	case <-examined:
		return
	case <-ctx.Done():
	}
	select {
	case <-examined:
	case <-time.After(time.Second):
	}
}

func (h *host) setTrouble(trouble error) {
	was := h.member.Self().Trouble
	switch {
	case trouble != nil && was == "":
		h.options.Logger.Error("worker steps aside", "cause", trouble)
		h.member.Update(func(w *protocol.Worker) { w.Trouble = trouble.Error() })
	case trouble == nil && was != "":
		h.options.Logger.Info("worker is well again")
		h.member.Update(func(w *protocol.Worker) { w.Trouble = "" })
	}
	for _, p := range h.permits {
		p.setAside(trouble != nil)
	}
}

// diagnose does not wait for a disk that hangs.
func (h *host) diagnose(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, examinationTimeout)
	defer cancel()
	found := make(chan error, 1)
	go func() { found <- h.probe(ctx) }()
	select {
	case trouble := <-found:
		if ctx.Err() == nil {
			return trouble
		}
	case <-ctx.Done():
	}
	return fmt.Errorf("%w: %s or a local disk has not answered for %v", artifacts.ErrUnavailable, h.options.Store, examinationTimeout)
}

func (h *host) probe(ctx context.Context) error {
	// Tables are made in temporary files, and programs run in temporary folders.
	if h.options.AllowCommands || slices.Contains(h.options.Pools, protocol.ControlPool) {
		if err := probeTemporary(); err != nil {
			return fmt.Errorf("its temporary folder cannot be used (%w); see TMPDIR", err)
		}
	}
	if err := artifacts.Probe(ctx, h.options.Store); err != nil {
		return fmt.Errorf("store: %w", err)
	}
	return nil
}

func probeTemporary() error {
	const room = 4 << 20 // a disk with less counts as full
	f, err := os.CreateTemp("", "pcsweep-probe-")
	if err != nil {
		return err
	}
	_, err = f.Write(make([]byte, room))
	return errors.Join(err, f.Close(), os.Remove(f.Name()))
}
