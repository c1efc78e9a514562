// Package parallel overlaps small jobs that each compute a little and wait for the store.
package parallel

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each calls do for 0 to n − 1, several at once. It starts no call after one
// has failed, and returns the first error.
func Each(n int, do func(i int) error) error {
	var calls errgroup.Group
	var failed atomic.Bool
	calls.SetLimit(max(8, runtime.GOMAXPROCS(0)))
	for i := 0; i < n && !failed.Load(); i++ {
		calls.Go(func() error {
			err := do(i)
			if err != nil {
				failed.Store(true)
			}
			return err
		})
	}
	return calls.Wait()
}
