package stats

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/pcsweep/pcsweep/internal/testenv"
)

func near(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if len(got) != len(want) || len(got) == 0 || !(floats.Distance(got, want, math.Inf(1)) <= 1e-9) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

type pairedReference struct {
	Paired struct {
		Scores   [][]float64 `json:"scores_by_config_seed"`
		Expected struct {
			Intervals   [][]float64 `json:"ci95"`
			Differences [][]float64 `json:"difference_to_first_ci95"`
			P           []float64   `json:"p"`
			Holm        []float64   `json:"p_holm"`
		} `json:"expected"`
	} `json:"paired"`
}

func TestIntervalsMatchSciPy(t *testing.T) {
	var ref pairedReference
	testenv.Reference(t, "statistics.json", &ref)
	for i, scores := range ref.Paired.Scores {
		got := MeanInterval(scores)
		near(t, "interval", []float64{got.Low, got.High}, ref.Paired.Expected.Intervals[i])
	}
	if one, none := MeanInterval([]float64{3}), MeanInterval(nil); one.Mean != 3 || !math.IsNaN(one.Low) || !math.IsNaN(none.Mean) {
		t.Errorf("one value gave %v, and none %v", one, none)
	}
}
