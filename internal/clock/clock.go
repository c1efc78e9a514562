// Package clock times work on one core.
package clock

import (
	"runtime"
	"time"
)

// Time runs work that starts no goroutines, and returns what it took by Now.
func Time(work func()) time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	began := Now()
	work()
	return Now() - began
}
