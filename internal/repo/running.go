package repo

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Log is what a trial's program has printed in its latest attempt.
type Log struct {
	// Output lacks its middle if the program has Written more bytes than are kept.
	Output  []byte
	Written int64
	// Attempt tells one start of the program from another.
	Attempt string
	// EndedIn is the id of the run in which the program came to its end, or "".
	EndedIn string
}

// Since returns what a log has gained over an earlier copy.
func (l Log) Since(earlier Log) []byte {
	if l.Attempt != earlier.Attempt || len(earlier.Output) == 0 {
		return l.Output
	}
	gained := min(max(l.Written-earlier.Written, 0), int64(len(l.Output)))
	return l.Output[len(l.Output)-int(gained):]
}

// SaveLog starts to replace a trial's log. It returns the error of the previous SaveLog of that trial, if that has failed.
func (w *Workspace) SaveLog(ctx context.Context, id string, log Log) error {
	b := artifacts.Bundle{"output": log.Output, "written": log.Written, "attempt": log.Attempt, "ended_in": log.EndedIn}
	return w.background.start(ctx, "log "+id, len(log.Output), func(ctx context.Context) error {
		return artifacts.WriteBundle(ctx, w.Store, artifacts.LogKey(id), b, artifacts.Replace)
	})
}

// Log returns a trial's log, if the store has it.
func (l *Repo) Log(ctx context.Context, id string) (log Log, found bool, err error) {
	b, err := artifacts.ReadBundle(ctx, l.Store, artifacts.LogKey(id))
	found, err = l.Found(err)
	return Log{
		Output:  artifacts.Field[[]byte](b, "output"),
		Written: artifacts.Field[int64](b, "written"),
		Attempt: artifacts.Field[string](b, "attempt"),
		EndedIn: artifacts.Field[string](b, "ended_in"),
	}, found, err
}

// A running trial's result is saved at least every LiveInterval. One that is much older has lost its worker.
const (
	LiveInterval = 30 * time.Second
	liveFor      = 4 * LiveInterval
	savedField   = "saved:seconds"
)

// SaveLive starts to replace a running trial's result so far. Its lists may grow meanwhile, but not change.
func (w *Workspace) SaveLive(ctx context.Context, id string, started time.Time, result *trial.Result) error {
	result.Run = w.Run.ID
	result.Started = started
	result.Worker = w.Worker
	b := encodeResult(result)
	b[savedField] = time.Now().Unix()
	return w.background.start(ctx, "live "+id, b.Bytes(), func(ctx context.Context) error {
		return artifacts.WriteBundle(ctx, w.Store, w.Run.Keys().Live(id), b, artifacts.Replace)
	})
}

// DropLive starts to delete what SaveLive has stored.
func (w *Workspace) DropLive(ctx context.Context, id string) {
	_ = w.background.start(ctx, "live "+id, 0, func(ctx context.Context) error { // an earlier failure no longer matters
		return w.Store.Delete(ctx, w.Run.Keys().Live(id))
	})
}

// Live returns the results so far of a run's running trials, by id.
func (l *Repo) Live(ctx context.Context, run *Run) (map[string]*trial.Result, error) {
	names, err := l.Store.List(ctx, run.Keys().LiveFolder())
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".arrows")
	}
	found, err := parallel.Map(names, func(id string) (*trial.Result, error) { return l.LiveResult(ctx, run, id) })
	results := map[string]*trial.Result{}
	for i, result := range found {
		if result != nil {
			results[names[i]] = result
		}
	}
	return results, err
}

// LiveResult is Live for one trial. It returns nil unless that is running.
func (l *Repo) LiveResult(ctx context.Context, run *Run, id string) (*trial.Result, error) {
	b, err := artifacts.ReadBundle(ctx, l.Store, run.Keys().Live(id))
	found, err := l.Found(err)
	if !found || time.Since(time.Unix(artifacts.Field[int64](b, savedField), 0)) >= liveFor {
		return nil, err
	}
	return run.Reduce(decodeResult(b)), nil
}

// Cancel asks whoever runs a trial of a run, now or later, to stop it.
func (l *Repo) Cancel(ctx context.Context, run *Run, id string) error {
	return l.Store.Put(ctx, run.Keys().Cancellation(id), bytes.NewReader(nil), 0)
}

// Cancelled reports whether Cancel has been called for a trial.
func (l *Repo) Cancelled(ctx context.Context, run *Run, id string) (bool, error) {
	content, _, err := l.Store.Get(ctx, run.Keys().Cancellation(id))
	if errors.Is(err, artifacts.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, content.Close()
}
