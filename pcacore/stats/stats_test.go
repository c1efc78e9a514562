package stats

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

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

func TestComparisonsMatchSciPy(t *testing.T) {
	var ref pairedReference
	testenv.Reference(t, "statistics.json", &ref)
	var p []float64
	for i, scores := range ref.Paired.Scores[1:] {
		c, want := Compare(scores, ref.Paired.Scores[0], 3.0/7), ref.Paired.Expected.Differences[i]
		near(t, "difference", []float64{c.Difference.Low, c.Difference.High}, want)
		half := (want[1] - want[0]) / 2 * math.Sqrt((1.0/10+3.0/7)/(1.0/10))
		near(t, "corrected", []float64{c.Corrected.Low, c.Corrected.High}, []float64{c.Difference.Mean - half, c.Difference.Mean + half})
		p = append(p, c.P)
	}
	near(t, "p", p, ref.Paired.Expected.P)
	near(t, "Holm", Holm(append(p, math.NaN()))[:3], ref.Paired.Expected.Holm)
}

func TestDegenerateComparisons(t *testing.T) {
	nan := math.NaN()
	if c := Compare([]float64{1, 2, nan, 4}, []float64{1, 2, 3, nan}, 1); c.Pairs != 2 || c.P != 1 || c.Corrected != (Interval{}) {
		t.Errorf("equal scores gave %+v", c)
	}
	if c := Compare([]float64{2, 3}, []float64{1, 2}, 1); c.P != 0 {
		t.Errorf("a constant gap gave %+v", c)
	}
	if c := Compare([]float64{2}, []float64{1}, 1); c.Difference.Mean != 1 || !math.IsNaN(c.P) || !math.IsNaN(c.Corrected.Low) {
		t.Errorf("one seed gave %+v", c)
	}
}

func TestBiasVarianceMatchesTheReference(t *testing.T) {
	var ref struct {
		Case struct {
			Labels        []int
			HeldOut       [][]bool      `json:"held_out_by_seed_row"`
			Probabilities [][][]float64 `json:"probabilities_by_seed_row_class"`
			Expected      struct {
				Rows    int
				Brier   struct{ Loss, Bias2, Variance float64 }
				ZeroOne Decomposition `json:"zero_one"`
			}
		} `json:"bias_variance"`
	}
	testenv.Reference(t, "statistics.json", &ref)
	var b BiasVariance
	for seed, rows := range ref.Case.HeldOut {
		for row, heldOut := range rows {
			if heldOut {
				b.Add(row, ref.Case.Labels[row], ref.Case.Probabilities[seed][row])
			}
		}
	}
	rows, brier, zeroOne := b.Decompose()
	want := ref.Case.Expected
	near(t, "decompositions", []float64{float64(rows), brier.Loss, brier.Bias, brier.Variance, zeroOne.Loss, zeroOne.Bias, zeroOne.Variance},
		[]float64{float64(want.Rows), want.Brier.Loss, want.Brier.Bias2, want.Brier.Variance, want.ZeroOne.Loss, want.ZeroOne.Bias, want.ZeroOne.Variance})
	if rows, brier, _ := new(BiasVariance).Decompose(); rows != 0 || !math.IsNaN(brier.Loss) {
		t.Errorf("no predictions gave %d rows and %v", rows, brier)
	}
}

func TestShares(t *testing.T) {
	// y = 3a + b, and c has no effect.
	a, b, c := []int{0, 0, 0, 0, 1, 1, 1, 1}, []int{0, 0, 1, 1, 0, 0, 1, 1}, []int{0, 1, 0, 1, -1, -1, -1, -1}
	near(t, "shares", Shares([]float64{0, 0, 1, 1, 3, 3, 4, 4}, [][]int{a, b, c}), []float64{0.9, 0.1, 0})
	if got := Shares([]float64{0.1, 0.1, 0.1}, [][]int{{0, 1, 2}}); got != nil {
		t.Errorf("a constant gave %v", got)
	}
}

func TestHugeValuesGiveTheSameAnswersInTheirUnit(t *testing.T) {
	const unit = 0x1p1023
	a, b, levels := []float64{1.9, 1.8, 1.7}, []float64{1.1, 1.3, 1.2}, [][]int{{0, 0, 1}}
	hugeA, hugeB := inUnit(a, 1/unit), inUnit(b, 1/unit)
	small, huge := Compare(a, b, 0.5), Compare(hugeA, hugeB, 0.5)
	if MeanInterval(hugeB) != MeanInterval(b).times(unit) || huge.Corrected != small.Corrected.times(unit) || huge.P != small.P ||
		Shares(hugeA, levels)[0] != Shares(a, levels)[0] {
		t.Errorf("got %v, %v and %v", MeanInterval(hugeB), huge, Shares(hugeA, levels))
	}
}

func TestCorrectedPAgreesWithItsInterval(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		differences := rapid.SliceOfN(rapid.Float64Range(-1, 1), 2, 12).Draw(r, "differences")
		ratio := rapid.Float64Range(0, 3).Draw(r, "ratio")
		zeros := make([]float64, len(differences))
		c := Compare(differences, zeros, ratio)
		if c.CorrectedP < c.P-1e-12 {
			r.Fatalf("the correction has lowered p: %+v", c)
		}
		if c.Corrected.High-c.Corrected.Low < 1e-3 {
			return
		}
		// Against the interval's own end, the test is just significant.
		atEnd := Compare(differences, slices.Repeat([]float64{c.Corrected.Low}, len(differences)), ratio)
		if math.Abs(atEnd.CorrectedP-0.05) > 1e-6 {
			r.Fatalf("at the end of %+v, p is %v", c.Corrected, atEnd.CorrectedP)
		}
	})
}
