package worker

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/pcsweep/pcsweep/artifacts"
)

// countingStore counts the requests that fail, which an absent object is not.
type countingStore struct {
	artifacts.Store
	errors atomic.Int64
}

func (s *countingStore) count(err error) error {
	if err != nil && !errors.Is(err, artifacts.ErrNotFound) && !errors.Is(err, artifacts.ErrExists) && !errors.Is(err, context.Canceled) {
		s.errors.Add(1)
	}
	return err
}

func (s *countingStore) Get(ctx context.Context, key string) (io.ReadCloser, int64, error) {
	r, size, err := s.Store.Get(ctx, key)
	return r, size, s.count(err)
}

func (s *countingStore) Put(ctx context.Context, key string, content io.Reader, size int64) error {
	return s.count(s.Store.Put(ctx, key, content, size))
}

func (s *countingStore) Create(ctx context.Context, key string, content []byte) error {
	return s.count(s.Store.Create(ctx, key, content))
}

func (s *countingStore) List(ctx context.Context, folder string) ([]string, error) {
	names, err := s.Store.List(ctx, folder)
	return names, s.count(err)
}

func (s *countingStore) Delete(ctx context.Context, key string) error {
	return s.count(s.Store.Delete(ctx, key))
}
