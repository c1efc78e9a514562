package team

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/clock"
)

func TestEachItemIsDoneOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var cores int
		team := New(func() int { return cores })
		defer team.Close()
		for _, cores = range rapid.SliceOf(rapid.IntRange(0, 9)).Draw(t, "cores") {
			done := make([]int, rapid.IntRange(0, 20).Draw(t, "items"))
			parts := team.Parts(rapid.IntRange(0, 12).Draw(t, "work") * leastWork)
			team.Run(parts, func(part int) {
				share := Share(done, part, parts)
				for i := range share {
					share[i]++
				}
			})
			if parts > max(cores, 1) || slices.ContainsFunc(done, func(times int) bool { return times != 1 }) {
				t.Fatalf("%d parts on %d cores did %v", parts, cores, done)
			}
		}
	})
}

// together runs two parts, of which the second is certainly the helper's.
func together(team *Team, second func()) {
	began := make(chan struct{})
	team.Run(2, func(part int) {
		if part == 0 {
			<-began
			return
		}
		close(began)
		second()
	})
}

func TestAHelpersPanicIsTheCallers(t *testing.T) {
	team := New(func() int { return 2 })
	defer team.Close()
	defer func() {
		if got := recover(); got != "broken" {
			t.Errorf("got %v", got)
		}
	}()
	together(team, func() { panic("broken") })
}

func TestTheClockHasTheHelpersWork(t *testing.T) {
	const work = 30 * time.Millisecond
	team := New(func() int { return 2 })
	defer team.Close()
	took := team.Time(func() {
		together(team, func() {
			for began := clock.Now(); clock.Now()-began < work; {
				continue
			}
		})
	})
	if took < work {
		t.Errorf("%v of work took %v", work, took)
	}
}
