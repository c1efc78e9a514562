package ledger

import (
	"cmp"
	"context"
	"errors"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// The statuses of a trial. Only the first two are stored under its id.
const (
	OK       = "ok"
	Diverged = "diverged"
	Failed   = "failed"
	Stopped  = "stopped"
)

// Result is what a trial gave: "status", "error", a value for each of its
// columns, and its rows of other tables as lists named TABLE.COLUMN.
type Result artifacts.Bundle

// Status is one of the statuses.
func (r Result) Status() string { return r.Text("status") }

// Text returns a text field, or "".
func (r Result) Text(name string) string { return artifacts.Field[string](artifacts.Bundle(r), name) }

// Floats returns a list field, or nil.
func (r Result) Floats(name string) []float64 {
	return artifacts.Field[[]float64](artifacts.Bundle(r), name)
}

// Ints returns a list field, or nil.
func (r Result) Ints(name string) []int32 { return artifacts.Field[[]int32](artifacts.Bundle(r), name) }

// Number returns a numeric field, and whether there is one.
func (r Result) Number(name string) (float64, bool) {
	if n, isInt := r[name].(int64); isInt {
		return float64(n), true
	}
	x, ok := r[name].(float64)
	return x, ok
}

// Reused reports whether another run computed the result.
func (r *Run) Reused(result Result) bool { return !r.computed(artifacts.Bundle(result)) }

// Count adds a finished trial to the counts.
func Count(c *protocol.Counts, result Result, reused bool) {
	switch {
	case result.Status() == Failed:
		c.Failed++
	case reused:
		c.Reused++
	default:
		c.Computed++
	}
	if result.Status() == Diverged {
		c.Diverged++
	}
}

// Tally adds a finished trial to the progress, with its score.
func (r *Run) Tally(p *protocol.Progress, t sweep.Trial, result Result) {
	Count(&p.Trials, result, r.Reused(result))
	if score, has := result.Number(r.Spec.Metric); has && result.Status() == OK {
		p.AddScore(cmp.Or(t.Params[sweep.MethodParam], r.Spec.Study), protocol.Score{Sum: score, Trials: 1})
	}
}

// Stored is what the store has under a trial's id.
type Stored struct {
	// Result is nil unless it serves the run.
	Result Result
	mode   artifacts.Mode
}

// Lookup returns a trial's result if the run needs nothing more of that trial:
// the result is sound, and so is the model where the run keeps models.
func (l *Ledger) Lookup(ctx context.Context, r *Run, trial string) (Stored, error) {
	s, err := l.lookupResult(ctx, r, trial)
	if err == nil && r.Spec.KeepModels && s.Result.Status() == OK {
		var ok bool
		if ok, err = l.Found(artifacts.CheckBundle(ctx, l.Store, artifacts.ModelKey(trial))); !ok {
			s.Result = nil
		}
	}
	return s, err
}

func (l *Ledger) lookupResult(ctx context.Context, r *Run, trial string) (Stored, error) {
	b, readErr := artifacts.ReadBundle(ctx, l.Store, artifacts.TrialKey(trial))
	ok, err := l.Found(readErr)
	if !ok || !r.accepts(b) {
		b = nil
	}
	return Stored{Result(b), modeAfter(readErr)}, err
}

// Save stores a trial's model, if there is one, and then its result, given what
// Lookup found before. If a racer stored a result first, that one stands and is returned.
func (l *Ledger) Save(ctx context.Context, r *Run, trial string, before Stored, result Result, model artifacts.Bundle) (Result, error) {
	result[runField] = r.ID
	if result.Status() == Failed {
		return result, artifacts.WriteBundle(ctx, l.Store, r.Keys().Failure(trial), artifacts.Bundle(result), artifacts.Replace)
	}
	if model != nil && r.Spec.KeepModels {
		if err := l.saveModel(ctx, trial, model, before.mode); err != nil {
			return nil, err
		}
	}
	err := artifacts.WriteBundle(ctx, l.Store, artifacts.TrialKey(trial), artifacts.Bundle(result), before.mode)
	if !errors.Is(err, artifacts.ErrExists) {
		return result, err
	}
	now, err := l.lookupResult(ctx, r, trial)
	if err != nil || now.Result != nil {
		return now.Result, err
	}
	return l.Save(ctx, r, trial, now, result, model)
}

func (l *Ledger) saveModel(ctx context.Context, trial string, model artifacts.Bundle, mode artifacts.Mode) error {
	err := artifacts.WriteBundle(ctx, l.Store, artifacts.ModelKey(trial), model, mode)
	if errors.Is(err, artifacts.ErrExists) {
		return l.ensure(ctx, artifacts.ModelKey(trial), func() artifacts.Bundle { return model })
	}
	return err
}

// Results reads the finished trials of a run, failed ones included.
type Results struct {
	ledger *Ledger
	run    *Run
	failed map[string]bool
	lookup func(context.Context, *Run, string) (Stored, error)
}

// Results returns a reader. With models, a trial that lacks a wanted model is unfinished.
func (l *Ledger) Results(ctx context.Context, r *Run, models bool) (*Results, error) {
	results := &Results{l, r, map[string]bool{}, l.lookupResult}
	if models {
		results.lookup = l.Lookup
	}
	trials, err := l.Store.List(ctx, r.Keys().Failures())
	for _, trial := range trials {
		results.failed[trial] = true
	}
	return results, err
}

// Of returns a trial's result, or nil if it is unfinished.
func (r *Results) Of(ctx context.Context, trial string) (Result, error) {
	s, err := r.lookup(ctx, r.run, trial)
	if err != nil || !r.failed[trial] || s.Result != nil && !r.run.Reused(s.Result) {
		return s.Result, err
	}
	return r.ledger.Failure(ctx, r.run, trial)
}

// Failure returns how a trial failed in a run, or nil.
func (l *Ledger) Failure(ctx context.Context, r *Run, trial string) (Result, error) {
	failure, err := artifacts.ReadBundle(ctx, l.Store, r.Keys().Failure(trial))
	_, err = l.Found(err)
	return Result(failure), err
}
