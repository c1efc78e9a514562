package cache

import (
	"errors"
	"runtime"
	"sync"
	"testing"
)

type block [64]int

func counting(c *Cache, loads *int) func(key string, bytes int) *block {
	return func(key string, bytes int) *block {
		value, _ := Get(c, key, func() (*block, int, error) {
			*loads++
			return new(block), bytes, nil
		})
		return value
	}
}

func TestConcurrentCallersShareOneLoad(t *testing.T) {
	var loads int
	var callers sync.WaitGroup
	get := counting(New(1<<20), &loads)
	for range 8 {
		callers.Go(func() { get("key", 1) })
	}
	if callers.Wait(); loads != 1 {
		t.Errorf("%d loads", loads)
	}
}

func TestAValueBeyondTheBudgetLastsWhileItIsHeld(t *testing.T) {
	var loads int
	get := counting(New(1<<20), &loads)
	get("small", 1)
	held := get("large", 1<<30)
	if runtime.GC(); get("large", 1<<30) != held {
		t.Error("a held value was loaded again")
	}
	runtime.GC()
	if get("small", 1); loads != 2 {
		t.Error("the large value pushed the small one out")
	}
	if get("large", 1<<30); loads != 3 {
		t.Error("an idle value beyond the budget was kept")
	}
}

func TestTheLeastRecentGoesFirst(t *testing.T) {
	var loads int
	get := counting(New(1<<20), &loads)
	for _, key := range []string{"a", "b", "a", "c", "a", "c", "b"} {
		get(key, 400<<10)
		runtime.GC()
	}
	if loads != 4 {
		t.Errorf("%d loads, want a, b, c and b again", loads)
	}
}

func TestErrorsAreNotKept(t *testing.T) {
	c, failure := New(1<<20), errors.New("away")
	if _, err := Get(c, "key", func() (*block, int, error) { return nil, 0, failure }); !errors.Is(err, failure) || len(c.entries) != 0 {
		t.Errorf("got %v, and kept %d entries", err, len(c.entries))
	}
}
