//go:build linux || darwin

package clock

import (
	"time"

	"golang.org/x/sys/unix"
)

// Now returns the processor time of the calling thread, to which the goroutine
// must be locked. Unlike the wall clock, it leaves out the moments when other
// work had the core, which can be longer than many epochs.
func Now() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) // the clock always exists
	return time.Duration(t.Nano())
}
