package view_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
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

// holdsRows is set where an interval speaks only of the test rows at hand, so that many experiments share one sample.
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
type coverage struct{ mean, plain, corrected view.Mean }

// add runs some experiments that all estimate the same thing, and counts them in.
func (c *coverage) add(t *testing.T, d design, rng *rand.Rand, count int) {
	s := drawSample(rng, simulatedRows)
	var all []experiment
	var meanA, meanB view.Mean
	for i := range count {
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
	for _, e := range all {
		found := view.Paired(d.split, d.info(), "test_accuracy", view.HeldOut{}, e.a, e.b)
		c.mean.Add(covers(stats.MeanInterval(e.a), meanA.Value()))
		c.plain.Add(covers(found.Difference, meanA.Value()-meanB.Value()))
		c.corrected.Add(covers(found.Corrected, meanA.Value()-meanB.Value()))
	}
}

func covers(i stats.Interval, truth float64) float64 {
	if i.Low <= truth && truth <= i.High {
		return 1
	}
	return 0
}

// coverage takes several samples where the rows are held, since each sample has a coverage of its own.
func (d design) coverage(t *testing.T) (c coverage) {
	rng := rand.New(rand.NewPCG(1, 2))
	samples := 1
	if d.holdsRows() {
		samples = 10
	}
	for range samples {
		c.add(t, d, rng, experiments/samples)
	}
	return c
}

// With 1,000 experiments, a coverage of 0.95 has a standard error of 0.007, and chance is three of those.
const chance = 0.021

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
			mean := got.mean.Value()
			plain := got.plain.Value()
			corrected := got.corrected.Value()
			t.Logf("mean %.3f, plain difference %.3f, corrected difference %.3f", mean, plain, corrected)
			// Nadeau and Bengio's test errs on the side of caution.
			if c.overlap && (corrected < 0.95-chance || plain >= corrected) {
				t.Error("where splits overlap, the corrected interval must cover, and more often than the plain one")
			}
			if !c.overlap && (math.Abs(corrected-0.95) > chance || math.Abs(mean-0.95) > chance || plain != corrected) {
				t.Error("where seeds are independent, the plain intervals must cover, and there is nothing to correct")
			}
		})
	}
}

// Here no rule knows anything, so every accuracy is 0.5 on new rows, and whatever tuning gains on test rows has leaked.
func TestCoverageOfTunedMethods(t *testing.T) {
	const candidates = 8
	spec := lab.New(t, lab.Toy+"split: {validation: 0.4}\ntune: [epochs]\nbaseline: pca-nn\nparams: {method: [pcsinit, pca-nn], epochs: {from: 1, to: 8}}").Run.Spec
	info := &dataset.Info{Rows: simulatedRows}
	ratio := view.RowRatio(spec.Split, info, "test_accuracy", view.HeldOut{})
	rng := rand.New(rand.NewPCG(1, 2))
	var byEachSeed, byTheMean, covered view.Mean
	for range experiments {
		s := drawSample(rng, simulatedRows)
		rng.Shuffle(simulatedRows, func(i, j int) { s.x[i], s.x[j] = s.x[j], s.x[i] })
		table := dataset.Table{Labels: s.labels, Classes: 2}
		var splits []dataset.Parts
		for range simulatedSeeds {
			splits = append(splits, Must(table.Split(spec.Split, rng.Int64()))(t))
		}
		var contenders []view.Contender
		for params := range spec.Configs() {
			guess := rule(drawSample(rng, 1).x[0])
			c := view.Contender{Params: params}
			for _, parts := range splits {
				c.Scores = append(c.Scores, s.accuracy(guess, parts.Validation))
				c.Tested = append(c.Tested, s.accuracy(guess, parts.Test))
			}
			c.Mean = stats.MeanInterval(c.Scores).Mean
			contenders = append(contenders, c)
		}
		best := slices.MaxFunc(contenders[:candidates], func(a, b view.Contender) int { return cmp.Compare(a.Mean, b.Mean) })
		byTheMean.Add(stats.MeanInterval(best.Tested).Mean)
		for _, m := range view.Tune(spec, contenders, ratio)[0] {
			if m.Compared() {
				byEachSeed.Add(m.Score().Mean)
				covered.Add(covers(m.Test.Corrected, 0))
			}
		}
	}
	t.Logf("accuracy %.3f by each seed's choice, and %.3f by the mean's; corrected difference %.3f", byEachSeed.Value(), byTheMean.Value(), covered.Value())
	if math.Abs(byEachSeed.Value()-0.5) > 0.005 || byTheMean.Value() < 0.52 || covered.Value() < 0.95-chance {
		t.Error("a choice by each seed must gain nothing, one by the mean must leak, and the corrected interval must cover")
	}
}
