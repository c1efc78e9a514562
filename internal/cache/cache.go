// Package cache lets the trials on one worker share what they load.
package cache

import (
	"container/list"
	"runtime"
	"sync"
	"weak"
)

// Cache finds a value again for as long as anyone holds it, and itself holds
// the most recently used values up to a budget. So a matrix larger than the
// budget is still shared by the trials that are using it.
type Cache struct {
	mu            sync.Mutex
	entries       map[string]*entry
	recent        list.List // of *entry, the latest first
	budget, spare int
}

type entry struct {
	loading sync.Mutex
	pointer any // a weak.Pointer, guarded by loading

	// Guarded by the cache.
	users int // callers inside Get, and values not yet collected
	held  any
	bytes int
	place *list.Element
}

// New returns a cache that holds idle values up to a number of bytes.
func New(budget int) *Cache {
	return &Cache{entries: map[string]*entry{}, budget: budget, spare: budget}
}

// Get returns the value under a key, calling load, one caller at a time, if
// there is none. load also returns the value's size. Errors are not kept,
// and a nil Cache keeps nothing.
func Get[T any](c *Cache, key string, load func() (*T, int, error)) (*T, error) {
	if c == nil {
		value, _, err := load()
		if err != nil {
			return nil, err
		}
		return value, nil
	}
	e := c.use(key)
	defer c.release(key)
	e.loading.Lock()
	defer e.loading.Unlock()

	pointer, _ := e.pointer.(weak.Pointer[T])
	value := pointer.Value()
	bytes := -1
	if value == nil {
		var err error
		if value, bytes, err = load(); err != nil {
			return nil, err
		}
		e.pointer = weak.Make(value)
		c.use(key)
		runtime.AddCleanup(value, c.release, key)
	}
	c.hold(e, value, bytes)
	return value, nil
}

func (c *Cache) use(key string) *entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[key] == nil {
		c.entries[key] = &entry{}
	}
	c.entries[key].users++
	return c.entries[key]
}

func (c *Cache) release(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries[key].users--
	if c.entries[key].users == 0 {
		delete(c.entries, key)
	}
}

// hold makes a value the most recent. Its size is -1 if it is already known.
func (c *Cache) hold(e *entry, value any, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(e)
	if bytes >= 0 {
		const overhead = 1 << 10
		e.bytes = bytes + overhead
	}
	if e.bytes <= c.budget {
		e.held, e.place, c.spare = value, c.recent.PushFront(e), c.spare-e.bytes
	}
	for c.spare < 0 {
		c.drop(c.recent.Back().Value.(*entry))
	}
}

func (c *Cache) drop(e *entry) {
	if e.place != nil {
		c.recent.Remove(e.place)
		e.held = nil
		e.place = nil
		c.spare += e.bytes
	}
}
