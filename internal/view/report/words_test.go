package report_test

import (
	"math"
	"testing"

	"github.com/pcsweep/pcsweep/internal/view/report"
)

func TestTime(t *testing.T) {
	for seconds, want := range map[float64]string{
		0: "0 s", 4.2e-7: "0.42 µs", 420e-6: "420 µs", 999.7e-6: "1 ms", 0.0352: "35 ms", 0.9996: "1 s", 4.23: "4.2 s", 9.97: "10 s",
		59.6: "1 min", 105: "1 min 45 s", 3599.7: "1 h", 7500: "2 h 5 min", 360000: "100 h", -0.5: "-500 ms",
		math.NaN(): report.Missing, math.Inf(1): report.Missing,
	} {
		if got := report.Time(seconds); got != want {
			t.Errorf("%v seconds read %q, want %q", seconds, got, want)
		}
	}
}

func TestCapitalKeepsAnyScript(t *testing.T) {
	if got := report.Capital("écart"); got != "Écart" {
		t.Errorf("got %q", got)
	}
}
