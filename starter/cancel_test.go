package starter

import (
	"testing"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

func TestFailedTrialsAreNotCalledStored(t *testing.T) {
	if got := storedSoFar(protocol.Counts{Computed: 2, Reused: 1, Failed: 163}, 200); got != "3 of 200 trials stored, and 163 failed" {
		t.Error(got)
	}
}
