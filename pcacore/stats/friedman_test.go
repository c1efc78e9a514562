package stats

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"testing"

	"github.com/pcsweep/pcsweep/internal/testenv"
)

// drawLosses has few values, so that ties are common, unless levels is large.
func drawLosses(rng *rand.Rand, datasets, methods, levels int) [][]float64 {
	losses := make([][]float64, datasets)
	for i := range losses {
		for range methods {
			losses[i] = append(losses[i], float64(rng.IntN(levels)))
		}
	}
	return losses
}

const friedmanInSciPy = `
import json, sys
import numpy as np
from scipy import stats
answers = []
for losses in map(np.array, json.load(sys.stdin)):
    n, k = losses.shape
    test = stats.friedmanchisquare(*losses.T)
    critical = stats.studentized_range.ppf(0.95, k, np.inf) * np.sqrt(k * (k + 1) / (12 * n))
    answers.append([test.statistic, test.pvalue, critical, *stats.rankdata(losses, axis=1).mean(axis=0)])
json.dump(answers, sys.stdout)
`

func TestFriedmanMatchesTheSciPyBesideScikitLearn(t *testing.T) {
	python := testenv.PythonFrom(t, "PCSWEEP_LIBRARIES_PYTHON", "scipy")
	rng := rand.New(rand.NewPCG(1, 2))
	var cases [][][]float64
	for _, methods := range []int{3, 4, 6, 10, 40} {
		cases = append(cases, drawLosses(rng, 7, methods, 3), drawLosses(rng, 2, methods, 1000))
	}
	cmd := exec.CommandContext(t.Context(), python, "-c", friedmanInSciPy)
	cmd.Stdin = bytes.NewReader(testenv.Must(json.Marshal(cases))(t))
	var answers [][]float64
	testenv.Check(t, json.Unmarshal(testenv.Must(cmd.Output())(t), &answers))
	for i, losses := range cases {
		got := Friedman(losses)
		near(t, "Friedman", append([]float64{got.Statistic, got.P, got.CriticalDifference}, got.MeanRanks...), answers[i])
	}
}

func TestFriedmanByHand(t *testing.T) {
	// One order on all four data sets gives the largest statistic, n(k − 1). With two degrees of freedom, p is exp(−χ²/2).
	got := Friedman(slices.Repeat([][]float64{{0.3, 0.1, math.Inf(1)}}, 4))
	near(t, "one order", append([]float64{got.Statistic, got.P}, got.MeanRanks...), []float64{8, math.Exp(-4), 2, 1, 3})
	// The range of two normal values is √2 times the size of one.
	got = Friedman([][]float64{{1, 1}, {2, 2}, {3, 3}, {4, 4}})
	near(t, "all tied", append([]float64{got.Statistic, got.P, got.CriticalDifference}, got.MeanRanks...), []float64{0, 1, 1.959963984540054 / 2, 1.5, 1.5})
}

func TestEqualMethodsAreSeldomToldApart(t *testing.T) {
	const experiments, methods = 1000, 6
	rng := rand.New(rand.NewPCG(1, 2))
	for _, datasets := range []int{3, 10} {
		var byFriedman, byNemenyi float64
		for range experiments {
			test := Friedman(drawLosses(rng, datasets, methods, 1e9))
			if test.P < 0.05 {
				byFriedman += 1.0 / experiments
			}
			if slices.Max(test.MeanRanks)-slices.Min(test.MeanRanks) > test.CriticalDifference {
				byNemenyi += 1.0 / experiments
			}
		}
		t.Logf("%d data sets: Friedman %.3f, Nemenyi %.3f", datasets, byFriedman, byNemenyi)
		const threeErrors = 0.021
		if max(byFriedman, byNemenyi) > 0.05+threeErrors || min(byFriedman, byNemenyi) == 0 {
			t.Errorf("with %d data sets, the tests do not keep their level", datasets)
		}
	}
}
