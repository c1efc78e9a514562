package repo

import (
	"context"
	"errors"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Store format 1 has an object for each record, and no journals. Those objects are read
// where they lie, as one more copy of a record, and none is ever written.

// Format1 stands for a segment in the copy of a record that is an object of store format 1.
const Format1 segment.Name = "format-1"

// HasFormat1 reports whether the first release submitted the run.
func (r *Run) HasFormat1() bool { return r.Format == 1 }

// format1 says which objects of store format 1 a store may have.
type format1 struct {
	// top lists the top of the store, where each kind of record has a folder of its name, or a link to one.
	top []string
	// failures has the object of each trial that failed in a run of that format.
	failures map[segment.Key]string
}

func (l *Repo) findFormat1(ctx context.Context, run *Run) (format1, error) {
	found := format1{failures: map[segment.Key]string{}}
	var err error
	found.top, err = l.Store.List(ctx, "")
	if err != nil || !run.HasFormat1() {
		return found, err
	}
	trials, err := l.Store.List(ctx, run.Keys().Failures())
	for _, id := range trials {
		found.failures[run.failureKey(id)] = run.Keys().Failure(id)
	}
	return found, err
}

func (f format1) mayHave(key segment.Key) bool {
	if key.Kind() == segment.Failure {
		return f.failures[key] != ""
	}
	name := string(key.Kind())
	return slices.Contains(f.top, name+"/") || slices.Contains(f.top, name)
}

// Format1Object returns the object in which store format 1 has a record other than a failure.
func Format1Object(key segment.Key) string {
	switch key.Kind() {
	case segment.Result:
		return artifacts.TrialKey(key.ID())
	case segment.Model:
		return artifacts.ModelKey(key.ID())
	case segment.Preparation:
		return artifacts.PreparationKey(key.ID())
	case segment.Explanation:
		return artifacts.ExplanationKey(key.ID())
	}
	return ""
}

func (r *Records) readFormat1(ctx context.Context, e segment.Entry) (b artifacts.Bundle, damaged bool, err error) {
	b, readErr := artifacts.ReadBundle(ctx, r.Store, r.objectOf(e))
	_, err = r.Found(readErr)
	return b, errors.Is(readErr, artifacts.ErrDamaged), err
}

// haveFormat1 reports which of some records are there as objects, without downloading them.
func (r *Records) haveFormat1(ctx context.Context, keys []segment.Key) ([]bool, error) {
	return parallel.Map(keys, func(key segment.Key) (bool, error) {
		_, err := artifacts.GetRange(ctx, r.Store, Format1Object(key), 0, 1)
		return r.Found(err)
	})
}

// restoreSearch gives a run of store format 1 the decisions that it had noted.
func (p *Part) restoreSearch(ctx context.Context) error {
	if p.Spec.Search == nil {
		return nil
	}
	id := sweep.Digest(p.Data.Hash, p.Data.Kind+p.Data.Own())
	trace, err := readOptional[sweep.Trace](ctx, p.repo, p.run.Keys().Search(id))
	if trace != nil {
		p.add(p.Retraced(trace)...)
	}
	return err
}

// Author returns the id of the run that computed an object of store format 1, or "" if it is lost.
func (l *Repo) Author(ctx context.Context, key string) (string, error) {
	b, err := artifacts.ReadBundle(ctx, l.Store, key)
	_, err = l.Found(err)
	return artifacts.Field[string](b, runField), err
}
