// Package team lets one computation use cores that would otherwise be idle.
// Work is cut so that each result is computed by one core, in the usual order,
// and so its bits do not depend on the number of cores.
package team

import (
	"time"

	"github.com/pcsweep/pcsweep/internal/clock"
)

// leastWork is the fewest multiply-adds that are worth handing to another core: some 10 µs.
const leastWork = 500_000

// Team is one goroutine with its helpers. Only that goroutine may call its
// methods. A nil *Team works alone.
type Team struct {
	cores   func() int
	helpers []*helper
	// lent is the time that the helpers have worked, less that which was spent on waiting for them.
	lent time.Duration
}

// New returns a team that asks before each piece of work how many cores it may use.
// It starts a helper only once there is work for one.
func New(cores func() int) *Team { return &Team{cores: cores} }

// Close ends the helpers.
func (t *Team) Close() {
	if t == nil {
		return
	}
	for _, h := range t.helpers {
		close(h.tasks)
	}
	t.helpers = nil
}

// Parts returns into how many parts some multiply-adds should now be cut, at least 1.
func (t *Team) Parts(work int) int {
	if t == nil || work < 2*leastWork {
		return 1
	}
	return max(1, min(t.cores(), work/leastWork))
}

// Run calls do for each part, at the same time, and returns once all have.
// A panic in any of them becomes the caller's.
func (t *Team) Run(parts int, do func(part int)) {
	if parts == 1 {
		do(0)
		return
	}
	for len(t.helpers) < parts-1 {
		t.helpers = append(t.helpers, startHelper())
	}
	helpers := t.helpers[:parts-1]
	for i, h := range helpers {
		h.tasks <- task{do: do, part: i + 1}
	}
	panicked := task{do: do}.run()
	for _, h := range helpers {
		if theirs := t.join(h); theirs != nil {
			panicked = theirs
		}
	}
	if panicked != nil {
		panic(panicked)
	}
}

// join waits for a helper's task, and returns its panic or nil.
func (t *Team) join(h *helper) any {
	select {
	case untouched := <-h.tasks: // the helper has not had a core in time
		return untouched.run()
	default:
	}
	began := clock.Now()
	done, _ := receive(h.reports)
	waited := clock.Now() - began
	t.lent += done.took - waited
	return done.panicked
}

// Now is a clock of the work that the team has done, summed over its cores. So it runs
// about as it would on one. The goroutine must be locked to its thread.
func (t *Team) Now() time.Duration {
	if t == nil {
		return clock.Now()
	}
	return clock.Now() + t.lent
}

// Time runs work, and returns what it took by Now.
func (t *Team) Time(work func()) time.Duration {
	if t == nil {
		return clock.Time(work)
	}
	before := t.lent
	own := clock.Time(work)
	return own + t.lent - before
}

// Share returns a part's share of some items. The shares are neighbours, and differ in length by at most one.
func Share[T any](items []T, part, parts int) []T {
	return items[len(items)*part/parts : len(items)*(part+1)/parts]
}
