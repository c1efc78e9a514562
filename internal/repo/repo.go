// Package repo keeps runs, data and results in a store. It treats a damaged
// object as a missing one, after naming it, so that it is made again.
//
// A Run has a Part for each data set, which is what that data set's journal says.
// Records finds results and models in segments, and a Workspace adds to them.
package repo

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
)

// Repo is a view of a store.
type Repo struct {
	Store artifacts.Store
	// Note, if set, is told of each damaged object. It may be called concurrently.
	Note func(string)
	// Cache, if set, keeps objects that never change, once they are decoded.
	Cache *cache.Cache
	// Disk, if set, keeps downloads of data, shipped files and preparations.
	Disk *cache.Disk
}

// Found says whether a read gave an object, and returns only real failures.
func (l *Repo) Found(err error) (bool, error) {
	if errors.Is(err, artifacts.ErrDamaged) {
		l.note(err)
	}
	if isLost(err) {
		return false, nil
	}
	return err == nil, err
}

func isLost(err error) bool {
	return errors.Is(err, artifacts.ErrDamaged) || errors.Is(err, artifacts.ErrNotFound)
}

func (l *Repo) note(damage error) {
	if l.Note != nil {
		l.Note(damage.Error())
	}
}

func readOptional[T any](ctx context.Context, l *Repo, key string) (*T, error) {
	value := new(T)
	found, err := l.Found(artifacts.ReadJSON(ctx, l.Store, key, value))
	if !found {
		return nil, err
	}
	return value, nil
}

func (l *Repo) folders(ctx context.Context, parent string) (folders []string, err error) {
	names, err := l.Store.List(ctx, parent)
	for _, name := range names {
		if folder, ok := strings.CutSuffix(name, "/"); ok {
			folders = append(folders, folder)
		}
	}
	return folders, err
}

// IsRemote reports whether a store is reached over the network.
func IsRemote(s artifacts.Store) bool { return strings.HasPrefix(s.String(), "s3://") }

// newObject is the mode for an object that is thought not to exist. On S3 it is a plain
// write, since some servers refuse a conditional one and others ignore the condition.
func (l *Repo) newObject() artifacts.Mode {
	if IsRemote(l.Store) {
		return artifacts.Replace
	}
	return artifacts.KeepFirst
}

// modeAfter is the mode for an object that a read has found missing or damaged.
func (l *Repo) modeAfter(readErr error) artifacts.Mode {
	if errors.Is(readErr, artifacts.ErrNotFound) {
		return l.newObject()
	}
	return artifacts.Replace
}

type identity struct {
	ID string `json:"id"`
}

// ID returns the store's id, giving it one if it has none. The id only serves to tell
// users of a mix-up, so it does no harm if two first callers on S3 give it one each.
func (l *Repo) ID(ctx context.Context) (string, error) {
	var stored identity
	readErr := artifacts.ReadJSON(ctx, l.Store, artifacts.StoreKey, &stored)
	found, err := l.Found(readErr)
	if found || err != nil {
		return stored.ID, err
	}
	stored.ID = rand.Text()
	err = artifacts.WriteJSON(ctx, l.Store, artifacts.StoreKey, stored, l.modeAfter(readErr))
	if errors.Is(err, artifacts.ErrExists) {
		return l.ID(ctx)
	}
	return stored.ID, err
}

// StoredID returns the store's id, or "" if it has none yet.
func (l *Repo) StoredID(ctx context.Context) (string, error) {
	stored, err := readOptional[identity](ctx, l, artifacts.StoreKey)
	if stored == nil {
		return "", err
	}
	return stored.ID, nil
}
