package segment

import (
	"context"
	"sync"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
)

// A segment is uploaded once it is this large or this old.
const (
	fullBytes = 4 << 20
	fullAge   = 2 * time.Second
	// With this many uploads under way, the store is slower than the trials, which then wait.
	mostUploads = 8
)

// Writer gathers one run's records into segments, and uploads those in the background.
// It is safe for concurrent use.
type Writer struct {
	partition Partition
	run       string
	uploads   chan struct{}

	mu   sync.Mutex
	open *Upload
}

// Upload is a segment on its way to the store.
type Upload struct {
	Name Name

	records []Record
	bytes   int
	timer   *time.Timer
	done    chan struct{}
	err     error
}

// NewWriter returns a writer for the records of a run.
func NewWriter(p Partition, run string) *Writer {
	return &Writer{partition: p, run: run, uploads: make(chan struct{}, mostUploads)}
}

// Add puts records into one segment, and returns that. The upload outlasts the context,
// since it also carries the records of others.
func (w *Writer) Add(ctx context.Context, records ...Record) *Upload {
	w.mu.Lock()
	u := w.open
	if u == nil {
		u = &Upload{Name: NewName(w.run), done: make(chan struct{})}
		u.timer = time.AfterFunc(fullAge, func() { w.Send(ctx, u) })
		w.open = u
	}
	u.records = append(u.records, records...)
	for _, r := range records {
		u.bytes += len(r.Content)
	}
	full := u.bytes >= fullBytes
	w.mu.Unlock()
	if full {
		w.Send(ctx, u)
	}
	return u
}

// Send starts an upload now, unless it has started.
func (w *Writer) Send(ctx context.Context, u *Upload) {
	w.mu.Lock()
	started := w.open != u
	if !started {
		w.open = nil
	}
	w.mu.Unlock()
	if started {
		return
	}
	u.timer.Stop()
	w.uploads <- struct{}{}
	go func() {
		ctx := context.WithoutCancel(ctx)
		u.err = artifacts.Persist(ctx, func() error { return w.partition.Write(ctx, u.Name, u.records) })
		u.records = nil
		<-w.uploads
		close(u.done)
	}()
}

// Flush starts the upload of whatever has been added.
func (w *Writer) Flush(ctx context.Context) {
	w.mu.Lock()
	u := w.open
	w.mu.Unlock()
	if u != nil {
		w.Send(ctx, u)
	}
}

// Done is closed once the segment is in the store and in the index, or that has failed.
func (u *Upload) Done() <-chan struct{} { return u.done }

// Err returns why the upload has failed, or nil if it has not so far.
func (u *Upload) Err() error {
	select {
	case <-u.done:
		return u.err
	default:
		return nil
	}
}
