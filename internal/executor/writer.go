package executor

import (
	"context"

	"github.com/pcsweep/pcsweep/internal/repo/segment"
)

// sharedWriter fills segments with the results of all this worker's packs of one data set of a run.
type sharedWriter struct {
	*segment.Writer
	key string
	// packs counts those that may still add to it.
	packs int
}

func (e *Executor) join(job *Job) *sharedWriter {
	key := string(job.Run.Keys()) + " " + job.Pack.Dataset
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.writers[key] == nil {
		e.writers[key] = &sharedWriter{Writer: job.Repo.NewWriter(job.Run, job.dataHash()), key: key}
	}
	e.writers[key].packs++
	return e.writers[key]
}

// leave is for a pack that will add no more. Its segment stays open for the other packs only
// while there is work for its slot, since the workflow may be waiting for it to start more.
func (e *Executor) leave(ctx context.Context, w *sharedWriter) {
	e.mu.Lock()
	w.packs--
	last := w.packs == 0
	if last {
		delete(e.writers, w.key)
	}
	e.mu.Unlock()
	if last || e.queued.Load() == 0 {
		w.Flush(ctx)
	}
}
