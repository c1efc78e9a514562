package view_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// The simulation has two classes of normal rows, whose means lie at ±separation on each feature.
// A linear rule's accuracy on all possible rows is then known exactly.
const (
	simulatedRows  = 100
	simulatedSeeds = 10
	experiments    = 1000
)

var separation = []float64{0.6, 0.4, 0.2, 0}

type sample struct {
	x      [][]float64
	labels []int32
}

func drawSample(rng *rand.Rand, rows int) (s sample) {
	for i := range rows {
		x := make([]float64, len(separation))
		for j := range x {
			x[j] = sign(int32(i%2))*separation[j] + rng.NormFloat64()
		}
		s.x = append(s.x, x)
		s.labels = append(s.labels, int32(i%2))
	}
	return s
}

func sign(label int32) float64 { return float64(2*label - 1) }

// rule answers by the sign of its product with a row.
type rule []float64

// fit takes the difference of the classes' means on the first features. The noise stands for a network's random start.
func (s sample) fit(rng *rand.Rand, rows []int, features int) rule {
	w := make(rule, len(separation))
	for j := range features {
		for _, i := range rows {
			w[j] += sign(s.labels[i]) * s.x[i][j] / float64(len(rows))
		}
		w[j] += 0.1 * rng.NormFloat64()
	}
	return w
}

func (s sample) accuracy(w rule, rows []int) float64 {
	right := 0
	for _, i := range rows {
		if sign(s.labels[i])*dot(w, s.x[i]) > 0 {
			right++
		}
	}
	return float64(right) / float64(len(rows))
}

func (w rule) trueAccuracy() float64 {
	return distuv.UnitNormal.CDF(dot(w, separation) / math.Sqrt(dot(w, w)))
}

func dot(a, b []float64) (sum float64) {
	for j := range a {
		sum += a[j] * b[j]
	}
	return sum
}

// design is a way in which seeds get their rows.
type design struct {
	split sweep.Split
	// ownTest keeps one test part. drawn gives each seed rows of its own. fewRows trains on that many of the training rows.
	ownTest, drawn bool
	fewRows        int
}

// holdsRows is set where an interval speaks only of the test rows at hand, so that all experiments share one sample.
func (d design) holdsRows() bool { return d.ownTest || d.split.Fixed }

func (d design) info() *dataset.Info {
	info := &dataset.Info{Rows: simulatedRows}
	if d.ownTest {
		info.Data.OwnTest = true
		info.TestRows = 30
	}
	if d.drawn {
		info.Data.Kind = "normal"
	}
	return info
}

// experiment has two methods' scores by seed, and their accuracies on all possible rows.
type experiment struct{ a, b, trueA, trueB []float64 }

func (d design) run(t *testing.T, rng *rand.Rand, s sample, firstSeed int64) (e experiment) {
	for seed := range int64(simulatedSeeds) {
		if d.drawn {
			s = drawSample(rng, simulatedRows)
		}
		table := dataset.Table{Labels: s.labels, Classes: 2}
		if d.ownTest {
			table.TestFrom = simulatedRows - d.info().TestRows
		}
		parts := Must(table.Split(d.split, firstSeed+seed))(t)
		train := parts.Train
		if d.fewRows > 0 {
			rng.Shuffle(len(train), func(i, j int) { train[i], train[j] = train[j], train[i] })
			train = train[:d.fewRows]
		}
		a := s.fit(rng, train, len(separation))
		b := s.fit(rng, train, 1)
		e.a = append(e.a, s.accuracy(a, parts.Test))
		e.b = append(e.b, s.accuracy(b, parts.Test))
		e.trueA = append(e.trueA, a.trueAccuracy())
		e.trueB = append(e.trueB, b.trueAccuracy())
	}
	return e
}

// coverage has the shares of the experiments in which an interval held what it estimates.
type coverage struct{ mean, plain, corrected float64 }

func (d design) coverage(t *testing.T) (c coverage) {
	rng := rand.New(rand.NewPCG(1, 2))
	s := drawSample(rng, simulatedRows)
	var all []experiment
	var meanA, meanB view.Mean
	for i := range experiments {
		if !d.holdsRows() {
			s = drawSample(rng, simulatedRows)
		}
		e := d.run(t, rng, s, int64(i*simulatedSeeds))
		all = append(all, e)
		a, b := e.trueA, e.trueB
		if d.holdsRows() {
			a, b = e.a, e.b
		}
		meanA.Add(stats.MeanInterval(a).Mean)
		meanB.Add(stats.MeanInterval(b).Mean)
	}
	covers := func(i stats.Interval, truth float64) float64 {
		if i.Low <= truth && truth <= i.High {
			return 1.0 / experiments
		}
		return 0
	}
	for _, e := range all {
		found := view.Paired(d.split, d.info(), "test_accuracy", view.HeldOut{}, e.a, e.b)
		c.mean += covers(stats.MeanInterval(e.a), meanA.Value())
		c.plain += covers(found.Difference, meanA.Value()-meanB.Value())
		c.corrected += covers(found.Corrected, meanA.Value()-meanB.Value())
	}
	return c
}

// With 1,000 experiments, a coverage has a standard error of 0.007. The plain test is exact, and must be
// within three of those of 0.95. Nadeau and Bengio's is an approximation, and must be within 0.04.
func TestCoverageOfTheIntervals(t *testing.T) {
	random := sweep.Split{Test: 0.3}
	for name, c := range map[string]struct {
		design
		overlap bool
	}{
		"random splits":     {design{split: random}, true},
		"few training rows": {design{split: random, fewRows: 20}, true},
		"5 folds, twice":    {design{split: sweep.Split{Test: 0.2, Folds: 5}}, true},
		"10 folds":          {design{split: sweep.Split{Test: 0.1, Folds: 10}}, true},
		"own test part":     {design{split: random, ownTest: true}, false},
		"fixed split":       {design{split: sweep.Split{Test: 0.3, Fixed: true}}, false},
		"drawn data":        {design{split: random, drawn: true}, false},
	} {
		t.Run(name, func(t *testing.T) {
			got := c.coverage(t)
			t.Logf("mean %.3f, plain difference %.3f, corrected difference %.3f", got.mean, got.plain, got.corrected)
			if c.overlap && (math.Abs(got.corrected-0.95) > 0.04 || got.plain >= got.corrected) {
				t.Errorf("where splits overlap, the coverages are %+v", got)
			}
			if !c.overlap && (math.Abs(got.corrected-0.95) > 0.021 || math.Abs(got.mean-0.95) > 0.021 || got.plain != got.corrected) {
				t.Errorf("where seeds are independent, the coverages are %+v", got)
			}
		})
	}
}
