// Package ledger keeps runs, data and results in a store. It treats a damaged
// object as a missing one, after naming it, so that it is made again.
package ledger

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/pcsweep/pcsweep/artifacts"
)

// Ledger is a view of a store.
type Ledger struct {
	Store artifacts.Store
	// Note, if set, is told of each damaged object. It may be called concurrently.
	Note func(string)
}

// Found says whether a read gave an object, and returns only real failures.
func (l *Ledger) Found(err error) (bool, error) {
	if errors.Is(err, artifacts.ErrDamaged) && l.Note != nil {
		l.Note(err.Error())
	}
	if errors.Is(err, artifacts.ErrDamaged) || errors.Is(err, artifacts.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// ID returns the store's id, giving it one if it has none.
func (l *Ledger) ID(ctx context.Context) (string, error) {
	var identity struct {
		ID string `json:"id"`
	}
	for {
		readErr := artifacts.ReadJSON(ctx, l.Store, artifacts.StoreKey, &identity)
		if ok, err := l.Found(readErr); ok || err != nil {
			return identity.ID, err
		}
		identity.ID = rand.Text()
		err := artifacts.WriteJSON(ctx, l.Store, artifacts.StoreKey, identity, modeAfter(readErr))
		if !errors.Is(err, artifacts.ErrExists) {
			return identity.ID, err
		}
	}
}

// modeAfter keeps a racer's object where the read found none, and replaces one
// that the read found wanting.
func modeAfter(readErr error) artifacts.Mode {
	if errors.Is(readErr, artifacts.ErrNotFound) {
		return artifacts.KeepFirst
	}
	return artifacts.Replace
}

// Prepared returns the preparation with an id, computing and storing it if it
// is missing or if the run recomputes. Of racing callers, all get the winner's.
func (l *Ledger) Prepared(ctx context.Context, run *Run, id string, compute func() (artifacts.Bundle, error)) (artifacts.Bundle, error) {
	key := artifacts.PreparationKey(id)
	stored, readErr := artifacts.ReadBundle(ctx, l.Store, key)
	if ok, err := l.Found(readErr); err != nil || ok && run.accepts(stored) {
		return stored, err
	}
	b, err := compute()
	if err != nil {
		return nil, err
	}
	b[runField] = run.ID
	if err = artifacts.WriteBundle(ctx, l.Store, key, b, modeAfter(readErr)); errors.Is(err, artifacts.ErrExists) {
		return l.Prepared(ctx, run, id, compute)
	}
	return b, err
}

// Author returns the id of the run that computed the object at a key, or "" if it is lost.
func (l *Ledger) Author(ctx context.Context, key string) (string, error) {
	b, err := artifacts.ReadBundle(ctx, l.Store, key)
	_, err = l.Found(err)
	return artifacts.Field[string](b, runField), err
}

// Preparation returns a stored preparation, or nil.
func (l *Ledger) Preparation(ctx context.Context, id string) (artifacts.Bundle, error) {
	b, err := artifacts.ReadBundle(ctx, l.Store, artifacts.PreparationKey(id))
	_, err = l.Found(err)
	return b, err
}
