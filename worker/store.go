package worker

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
)

// A request that takes this long makes the worker examine itself, so that a disk which hangs is named.
const slowRequest = 30 * time.Second

// watchedStore counts the requests that fail, which an absent object is not, and raises a suspicion for each.
type watchedStore struct {
	artifacts.Store
	errors  atomic.Int64
	suspect func()
}

func (s *watchedStore) watch(request func() error) error {
	slow := time.AfterFunc(slowRequest, s.suspect)
	defer slow.Stop()
	err := request()
	if err != nil && !errors.Is(err, artifacts.ErrNotFound) && !errors.Is(err, artifacts.ErrExists) && !errors.Is(err, context.Canceled) {
		s.errors.Add(1)
		s.suspect()
	}
	return err
}

func (s *watchedStore) Get(ctx context.Context, key string) (r io.ReadCloser, size int64, err error) {
	err = s.watch(func() error {
		r, size, err = s.Store.Get(ctx, key)
		return err
	})
	return r, size, err
}

func (s *watchedStore) GetRange(ctx context.Context, key string, offset, length int64) (content []byte, err error) {
	err = s.watch(func() error {
		content, err = artifacts.GetRange(ctx, s.Store, key, offset, length)
		return err
	})
	return content, err
}

func (s *watchedStore) List(ctx context.Context, folder string) (names []string, err error) {
	err = s.watch(func() error {
		names, err = s.Store.List(ctx, folder)
		return err
	})
	return names, err
}

func (s *watchedStore) DeleteAll(ctx context.Context, keys []string) error {
	return s.watch(func() error { return artifacts.DeleteAll(ctx, s.Store, keys) })
}

func (s *watchedStore) Put(ctx context.Context, key string, content io.Reader, size int64) error {
	return s.watch(func() error { return s.Store.Put(ctx, key, content, size) })
}

func (s *watchedStore) Create(ctx context.Context, key string, content []byte) error {
	return s.watch(func() error { return s.Store.Create(ctx, key, content) })
}

func (s *watchedStore) Delete(ctx context.Context, key string) error {
	return s.watch(func() error { return s.Store.Delete(ctx, key) })
}
