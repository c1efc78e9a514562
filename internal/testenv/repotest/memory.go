package repotest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pcsweep/pcsweep/artifacts"
)

// ErrKilled is what a Memory says once its writer is dead.
var ErrKilled = errors.New("killed")

// Memory is a store for property tests, which would spend their time waiting for a disk.
// It has only the methods that any store must have, and Walk.
type Memory struct {
	mu      sync.Mutex
	objects map[string][]byte
	// changesLeft is how many writes and deletions will still succeed, or below 0 for all.
	changesLeft int
}

// NewMemory returns an empty store.
func NewMemory() *Memory { return &Memory{objects: map[string][]byte{}, changesLeft: -1} }

// KillAfter lets only so many more changes succeed.
func (m *Memory) KillAfter(changes int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.changesLeft = changes
}

// Revive lets all changes succeed again.
func (m *Memory) Revive() { m.KillAfter(-1) }

func (m *Memory) change(do func() error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.changesLeft == 0 {
		return ErrKilled
	}
	m.changesLeft--
	return do()
}

// Keys lists all the objects, in order.
func (m *Memory) Keys() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Sorted(maps.Keys(m.objects))
}

func (m *Memory) String() string { return "memory" }

// Put stores an object.
func (m *Memory) Put(_ context.Context, key string, r io.Reader, _ int64) error {
	content, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	return m.change(func() error {
		m.objects[key] = content
		return nil
	})
}

// Get opens an object.
func (m *Memory) Get(_ context.Context, key string) (io.ReadCloser, int64, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	content, found := m.objects[key]
	if !found {
		return nil, 0, artifacts.ErrNotFound
	}
	return io.NopCloser(bytes.NewReader(content)), int64(len(content)), nil
}

// Delete removes an object.
func (m *Memory) Delete(_ context.Context, key string) error {
	return m.change(func() error {
		delete(m.objects, key)
		return nil
	})
}

// List names what lies directly in a folder.
func (m *Memory) List(_ context.Context, folder string) (names []string, _ error) {
	prefix := strings.TrimPrefix(folder+"/", "/")
	for _, key := range m.Keys() {
		if rest, inside := strings.CutPrefix(key, prefix); inside {
			names = append(names, strings.SplitAfter(rest, "/")[0])
		}
	}
	return slices.Compact(names), nil
}

// Walk visits every object.
func (m *Memory) Walk(ctx context.Context, visit func(artifacts.Object) error) error {
	for _, key := range m.Keys() {
		_, size, err := m.Get(ctx, key)
		if err != nil {
			continue
		}
		if err := visit(artifacts.Object{Key: key, Size: size}); err != nil {
			return err
		}
	}
	return nil
}

// Create adds an object.
func (m *Memory) Create(_ context.Context, key string, content []byte) error {
	return m.change(func() error {
		if _, exists := m.objects[key]; exists {
			return artifacts.ErrExists
		}
		m.objects[key] = slices.Clone(content)
		return nil
	})
}
