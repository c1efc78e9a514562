package repo

import (
	"context"
	"errors"
	"io"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
)

// diskStore reads through a cache on disk. It suits only keys whose content never changes.
type diskStore struct {
	artifacts.Store
	disk *cache.Disk
}

func (s diskStore) Get(ctx context.Context, key string) (io.ReadCloser, int64, error) {
	return s.disk.Open(key, func() (io.ReadCloser, int64, error) { return s.Store.Get(ctx, key) })
}

// prefetch downloads an object into the cache on disk, if there is one. Its loss is
// left for its reader to find.
func (l *Repo) prefetch(ctx context.Context, key string) error {
	err := l.Disk.Fetch(key, func() (io.ReadCloser, int64, error) { return l.Store.Get(ctx, key) })
	if isLost(err) {
		return nil
	}
	return err
}

// throughDisk calls read with a store that downloads the key only once. If the kept
// copy is damaged, it is dropped, and read is called again with the store itself.
func (l *Repo) throughDisk(key string, read func(artifacts.Store) error) error {
	if l.Disk == nil {
		return read(l.Store)
	}
	err := read(diskStore{l.Store, l.Disk})
	if !errors.Is(err, artifacts.ErrDamaged) {
		return err
	}
	l.Disk.Drop(key)
	return read(l.Store)
}

func (l *Repo) downloadBundle(ctx context.Context, key string) (b artifacts.Bundle, err error) {
	err = l.throughDisk(key, func(s artifacts.Store) (err error) {
		b, err = artifacts.ReadBundle(ctx, s, key)
		return err
	})
	return b, err
}
