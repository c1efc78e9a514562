package stats

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestARunningIntervalIsThatOfAllItsValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.Float64Range(-100, 100)).Draw(t, "values")
		var r Running
		for _, x := range values {
			r.Add(x)
		}
		got, want := r.Interval(), MeanInterval(values)
		for _, pair := range [][2]float64{{got.Mean, want.Mean}, {got.Low, want.Low}, {got.High, want.High}} {
			if math.IsNaN(pair[0]) != math.IsNaN(pair[1]) || math.Abs(pair[0]-pair[1]) > 1e-9 {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	})
}
