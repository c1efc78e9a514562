// Package artifacts is the store that holds data, trials and results: a
// directory or an S3 bucket, its key layout, and the Arrow formats inside it.
package artifacts

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"
)

// The errors that callers act on. Any other error may pass, and is worth a few retries.
var (
	ErrNotFound = errors.New("no such object")
	ErrExists   = errors.New("the object exists")
	ErrDamaged  = errors.New("damaged object")
	// ErrUnusable marks what no retry mends: a missing bucket, refused
	// credentials, a full disk, or a format from a later release.
	ErrUnusable = errors.New("the store cannot be used")
	// ErrUnavailable marks what passes in time: a lost or stalled connection, or a server in trouble.
	ErrUnavailable = errors.New("the store is unavailable")
)

// Store holds objects under slash-separated keys. It is safe for concurrent
// use from any number of processes, and no reader sees a partial object.
type Store interface {
	// Get returns an object and its size, or ErrNotFound.
	Get(ctx context.Context, key string) (io.ReadCloser, int64, error)
	// Put creates or replaces an object, durably.
	Put(ctx context.Context, key string, content io.Reader, size int64) error
	// Create adds an object, or returns ErrExists; of racing callers, one wins.
	// It need not wait for the disk, so it suits what can be computed again.
	// On S3 it needs If-None-Match, so pcsweep itself calls it only on a directory.
	Create(ctx context.Context, key string, content []byte) error
	// List returns the sorted names directly inside a folder, where the names
	// of folders end in a slash. The top folder is "".
	List(ctx context.Context, folder string) ([]string, error)
	// Delete removes an object, if there is one.
	Delete(ctx context.Context, key string) error
	// String is the store's location, free of secrets.
	String() string
}

// Walker is a Store that can list all its objects, as those from Open can.
type Walker interface {
	Store
	// Walk passes every object to visit, in any order, until that returns an error.
	Walk(ctx context.Context, visit func(Object) error) error
}

// Object is an entry in a listing of a whole store.
type Object struct {
	Key      string
	Size     int64
	Modified time.Time
}

// Open returns the store at a directory's path or at s3://bucket/prefix. It
// neither contacts nor creates anything.
func Open(location string) (Store, error) {
	if strings.HasPrefix(location, "s3://") {
		return openS3(location)
	}
	if scheme, _, found := strings.Cut(location, "://"); found {
		return nil, fmt.Errorf("a store is a directory or s3://bucket/prefix, not an address with %s://", scheme)
	}
	return openDirectory(location)
}

func checkKey(key string) error {
	if !fs.ValidPath(key) || strings.HasPrefix(key, ".") || strings.Contains(key, `\`) {
		return fmt.Errorf("%w: %q is not a valid key", ErrUnusable, key)
	}
	return nil
}

func checkFolder(folder string) error {
	if folder == "" {
		return nil
	}
	return checkKey(folder)
}

func getBytes(ctx context.Context, s Store, key string) ([]byte, error) {
	r, size, err := s.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	content := make([]byte, size)
	if _, err := io.ReadFull(r, content); err != nil {
		return nil, fmt.Errorf("reading %s: %w", Locate(s, key), err)
	}
	return content, nil
}

// Mode says what a write does when the object exists.
type Mode bool

// The modes.
const (
	KeepFirst Mode = false // as Store.Create
	Replace   Mode = true  // as Store.Put
)

func write(ctx context.Context, s Store, key string, content []byte, mode Mode) error {
	if mode == Replace {
		return s.Put(ctx, key, bytes.NewReader(content), int64(len(content)))
	}
	return s.Create(ctx, key, content)
}

// Locate returns where a person or another program finds an object.
func Locate(s Store, key string) string { return s.String() + "/" + key }
