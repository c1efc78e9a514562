package pcr

import (
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Reports find the spectra of earlier runs by this id, so a new parameter must stay out of it at its default.
func TestTheSamplesIDStaysPut(t *testing.T) {
	c := sweep.Config{Gamma: "2", TrainRows: "400"}
	for _, p := range params {
		if len(p.Default) == 1 {
			c[p.Name] = p.Default[0]
		}
	}
	if got := Sample(sweep.Trial{Data: "d", Params: c}); got != "997ccad2c4f1f8b93fa32379c547ec44" {
		t.Errorf("got %s", got)
	}
}
