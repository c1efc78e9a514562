//go:build !linux && !darwin

package clock

import "time"

var origin = time.Now()

// Now returns the wall clock, since threads are timed too coarsely here.
func Now() time.Duration { return time.Since(origin) }
