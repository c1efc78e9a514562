package workflows

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/protocol"
	_ "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestTheTimeLeftFollowsEachDataSetsOwnPace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		slots, count := float64(rapid.IntRange(1, 8).Draw(t, "slots")), rapid.IntRange(1, 4).Draw(t, "data sets")
		track, elapsed, want := newTracker(protocol.SweepInput{Trials: 10, Datasets: make([]string, count)}), 0.0, 0.0
		for i := range count {
			guessed, taken := rapid.Float64Range(1, 100).Draw(t, "guessed"), rapid.Float64Range(1, 100).Draw(t, "taken")
			done := float64(rapid.IntRange(1, 10).Draw(t, "done"))
			track.datasets[i] = protocol.Progress{Trials: protocol.Counts{Total: 10, Computed: int(done)}, Work: 10 * guessed, Done: done * guessed, Spent: done * taken}
			elapsed, want = elapsed+done*taken/slots, want+(10-done)*taken/slots
		}
		track.updated = track.began.Add(time.Duration(elapsed * float64(time.Second)))
		if got := *track.snapshot().SecondsLeft; math.Abs(got-want) > 1e-3 {
			t.Fatalf("%g seconds are left, want %g", got, want)
		}
	})
}
