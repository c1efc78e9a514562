package dashboard

import (
	"maps"
	"sync"
	"time"
)

// freshFor is how long an answer about something that moves is reused, however many pages ask.
const freshFor = 500 * time.Millisecond

// memo keeps answers for a short while. Its zero value is empty.
type memo[T any] struct {
	mu       sync.Mutex
	entries  map[string]*memoEntry[T]
	prunedAt time.Time
}

type memoEntry[T any] struct {
	askedAt time.Time // guarded by the memo

	mu    sync.Mutex
	value T
	until time.Time
}

// get calls load, one caller at a time, unless its last answer still holds. load says for how long one does.
func (m *memo[T]) get(key string, load func() (T, time.Duration, error)) (T, error) {
	e := m.entry(key)
	e.mu.Lock()
	defer e.mu.Unlock()
	if time.Now().Before(e.until) {
		return e.value, nil
	}
	value, holds, err := load()
	if err == nil {
		e.value = value
		e.until = time.Now().Add(holds)
	}
	return value, err
}

func (m *memo[T]) entry(key string) *memoEntry[T] {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil {
		m.entries = map[string]*memoEntry[T]{}
	}
	if time.Since(m.prunedAt) > time.Minute {
		maps.DeleteFunc(m.entries, func(_ string, e *memoEntry[T]) bool { return e.askedAt.Before(m.prunedAt) })
		m.prunedAt = time.Now()
	}
	if m.entries[key] == nil {
		m.entries[key] = &memoEntry[T]{}
	}
	m.entries[key].askedAt = time.Now()
	return m.entries[key]
}

func (m *memo[T]) forget(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.entries, key)
}
