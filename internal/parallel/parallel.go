// Package parallel overlaps small jobs that each compute a little and wait for the store.
package parallel

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// width hides the latency of S3, and is what its client keeps connections open for.
const width = 16

// Each calls do for 0 to n − 1, several at once. It starts no call after one
// has failed, and returns the first error.
func Each(n int, do func(i int) error) error {
	var next atomic.Int64
	var workers errgroup.Group
	for range min(n, max(width, runtime.GOMAXPROCS(0))) {
		workers.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := do(i); err != nil {
					next.Store(int64(n))
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}

// Map is Each for jobs that give a value.
func Map[In, Out any](inputs []In, do func(In) (Out, error)) ([]Out, error) {
	outputs := make([]Out, len(inputs))
	err := Each(len(inputs), func(i int) (err error) {
		outputs[i], err = do(inputs[i])
		return err
	})
	return outputs, err
}

// All is Each for jobs that differ.
func All(jobs ...func() error) error {
	return Each(len(jobs), func(i int) error { return jobs[i]() })
}
