package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

const (
	requestTimeout = 4 * time.Second
	// An answer about the others serves for this long.
	answerAge = time.Second
	// After an absence of Temporal, every worker has reconnected and reported within this time.
	regroupTime = 20 * time.Second
	// A refusal that has not been repeated for this long is forgotten, and a worker tells of only the latest few.
	refusalAge   = 2 * time.Minute
	mostRefusals = 16
)

// Member is a worker's place in a cluster. It is safe for concurrent use.
type Member struct {
	Cluster
	Name string

	changed chan struct{}

	mu   sync.Mutex
	self protocol.Worker
	// absentAt is when Temporal last failed to answer.
	absentAt time.Time
	others   []protocol.Worker
	listedAt time.Time
}

// NewMember returns a member that the others know of once Report runs.
func NewMember(c Cluster, self protocol.Worker) *Member {
	return &Member{Cluster: c, Name: self.Name, self: self, changed: make(chan struct{}, 1)}
}

// Report keeps the cluster informed until the context ends, and then says that the worker has stopped.
func (m *Member) Report(ctx context.Context, refresh func(*protocol.Worker)) {
	for ctx.Err() == nil {
		pause := protocol.ReportInterval
		if err := m.send(ctx, refresh); err != nil && !errors.Is(err, ErrNoList) {
			m.NoteAbsence()
			pause = time.Second
		}
		select {
		case <-time.After(pause):
		case <-m.changed:
		case <-ctx.Done():
		}
	}
	const farewell = time.Second
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
	defer cancel()
	_ = m.send(last, func(w *protocol.Worker) { // otherwise it counts as lost
		w.Stopped = true
		w.Busy = 0
	})
}

func (m *Member) send(ctx context.Context, refresh func(*protocol.Worker)) error {
	m.mu.Lock()
	refresh(&m.self)
	m.self.Refusals = slices.DeleteFunc(m.self.Refusals, func(r protocol.Refusal) bool { return time.Since(r.Last) > refusalAge })
	m.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return m.publish(ctx, m.Self())
}

// Self returns the worker's report as it would be now.
func (m *Member) Self() protocol.Worker {
	m.mu.Lock()
	defer m.mu.Unlock()
	self := m.self
	self.Seen = time.Now().UTC()
	self.Refusals = slices.Clone(self.Refusals)
	self.Orphans = slices.Clone(self.Orphans)
	return self
}

// Update changes the worker's report, and has it sent at once.
func (m *Member) Update(change func(*protocol.Worker)) {
	m.mu.Lock()
	change(&m.self)
	m.mu.Unlock()
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

// Refuse tells the cluster why this worker cannot serve a run on a pool.
func (m *Member) Refuse(run protocol.Run, pool, cause string) {
	refusal := protocol.Refusal{Project: run.Project, Sweep: run.Name, Run: run.ID, Pool: pool, Cause: cause, Last: time.Now().UTC()}
	m.Update(func(w *protocol.Worker) {
		w.Refusals = slices.DeleteFunc(w.Refusals, func(r protocol.Refusal) bool { return r.IsOf(run, pool) })
		w.Refusals = append(w.Refusals, refusal)
		w.Refusals = w.Refusals[max(0, len(w.Refusals)-mostRefusals):]
	})
}

// Others returns the other workers that are alive or expected back.
func (m *Member) Others(ctx context.Context) ([]protocol.Worker, error) {
	m.mu.Lock()
	others := m.others
	fresh := time.Since(m.listedAt) < answerAge
	m.mu.Unlock()
	if fresh {
		return others, nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	all, err := m.Workers(ctx)
	if err != nil {
		return nil, err
	}
	others = slices.DeleteFunc(all, func(w protocol.Worker) bool { return w.Name == m.Name })
	m.mu.Lock()
	defer m.mu.Unlock()
	m.others = others
	m.listedAt = time.Now()
	return others, nil
}

// NoteAbsence records that Temporal has failed to answer.
func (m *Member) NoteAbsence() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.absentAt = time.Now()
}

// Regrouping reports whether Temporal was away so lately that a living worker may not have been heard from yet.
func (m *Member) Regrouping() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return time.Since(m.absentAt) < regroupTime
}
