package team

import (
	"runtime"
	"time"

	"github.com/pcsweep/pcsweep/internal/clock"
)

// spinFor is how long a core polls before it sleeps. A training step has some twenty
// tasks, each about as short as the time that it takes to wake a thread.
const spinFor = 200 * time.Microsecond

// helper is a goroutine that runs one task at a time.
type helper struct {
	tasks   chan task
	reports chan report
}

type task struct {
	do   func(part int)
	part int
}

type report struct {
	took     time.Duration
	panicked any
}

// run returns the task's panic, or nil.
func (t task) run() (panicked any) {
	defer func() { panicked = recover() }()
	t.do(t.part)
	return nil
}

func startHelper() *helper {
	h := &helper{tasks: make(chan task, 1), reports: make(chan report, 1)}
	go h.serve()
	return h
}

func (h *helper) serve() {
	runtime.LockOSThread() // for the clock
	defer runtime.UnlockOSThread()
	for {
		next, open := receive(h.tasks)
		if !open {
			return
		}
		began := clock.Now()
		panicked := next.run()
		h.reports <- report{took: clock.Now() - began, panicked: panicked}
	}
}

func receive[T any](from <-chan T) (value T, open bool) {
	for began := time.Now(); time.Since(began) < spinFor; {
		select {
		case value, open = <-from:
			return value, open
		default:
		}
	}
	value, open = <-from
	return value, open
}
