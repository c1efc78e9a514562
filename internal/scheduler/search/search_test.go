package search

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var algorithms = []string{"random", "sobol", "tpe", "gp"}

func sampler(algorithm string, seed int64) Sampler {
	x, err := New(algorithm, seed, 0)
	if err != nil {
		panic(err)
	}
	return x
}

// run searches as a sweep does, a batch at a time.
func run(x Sampler, s Space, total int, loss func(Point) float64) []Observation {
	return observeAll(x, s, total, func(p Point) Observation { return Observation{Loss: loss(p)} })
}

func keys(history []Observation) (all []string) {
	for _, o := range history {
		all = append(all, o.Point.Key())
	}
	return all
}

func drawSpace(t *rapid.T, reals bool) Space {
	s := make(Space, rapid.IntRange(0, 4).Draw(t, "dimensions"))
	for i := range s {
		d := &s[i]
		d.Log = rapid.Bool().Draw(t, "log")
		switch kind := rapid.IntRange(0, 3).Draw(t, "kind"); {
		case kind == 0:
			d.Integer, d.Min = true, float64(rapid.IntRange(-3, 3).Draw(t, "min"))
			d.Max = d.Min + float64(rapid.IntRange(0, 3).Draw(t, "span"))
		case kind == 1 && reals:
			d.Min = rapid.Float64Range(-1e308, 1e308).Draw(t, "min")
			d.Max = rapid.Float64Range(d.Min, 1e308).Draw(t, "max")
		default:
			d.Choices, d.Ordered = rapid.IntRange(1, 3).Draw(t, "choices"), rapid.Bool().Draw(t, "ordered")
		}
		d.Log = d.Log && d.Min > 1e-300
		if parent := rapid.IntRange(-1, i-1).Draw(t, "parent"); parent >= 0 && s[parent].Choices > 0 {
			d.When = []Condition{{parent, rapid.SliceOfN(rapid.IntRange(0, s[parent].Choices-1), 0, 2).Draw(t, "when")}}
		}
	}
	return s
}

// drawLoss gives a function with ties, extremes and divergence, or a constant.
func drawLoss(t *rapid.T) func(Point) float64 {
	losses := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 1, 2, -1e308, 1e308, math.Inf(1), math.NaN()}), 1, 7).Draw(t, "losses")
	return func(p Point) float64 {
		sum := 0
		for _, b := range []byte(p.Key()) {
			sum += int(b)
		}
		return losses[sum%len(losses)]
	}
}

func drawSampler(t *rapid.T) Sampler {
	return sampler(rapid.SampledFrom(algorithms).Draw(t, "algorithm"), rapid.Int64().Draw(t, "seed"))
}

func checkPoints(t *rapid.T, s Space, history []Observation) {
	if distinct := slices.Compact(slices.Sorted(slices.Values(keys(history)))); len(distinct) != len(history) {
		t.Fatalf("%d of %d points are distinct", len(distinct), len(history))
	}
	for _, o := range history {
		for i, d := range s {
			var ok bool
			v := o.Point[i]
			switch {
			case d.When != nil && !slices.ContainsFunc(d.When[0].Choices, func(c int) bool { return float64(c) == o.Point[d.When[0].Dimension] }):
				ok = math.IsNaN(v)
			case d.Choices > 0:
				ok = v == math.Floor(v) && !math.Signbit(v) && v < float64(d.Choices)
			case d.Integer:
				ok = v == math.Floor(v) && v >= d.Min && v <= d.Max
			default:
				ok = v >= d.Min && v <= d.Max && (v == round(v) || roundUp(d.Min) > d.Max)
			}
			if !ok {
				t.Fatalf("dimension %d (%+v) of %v is wrong", i, d, o.Point)
			}
		}
	}
}

func TestPointsAreValidAndDistinct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSpace(t, true)
		checkPoints(t, s, run(drawSampler(t), s, 40, drawLoss(t)))
	})
}

func TestFiniteSpacesAreUsedUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSpace(t, false)
		history := run(drawSampler(t), s, 1000, drawLoss(t))
		checkPoints(t, s, history)
		if all := pointsOf(s); len(history) != len(all) {
			t.Fatalf("%d points of %d", len(history), len(all))
		}
	})
}

// pointsOf lists a finite space, with its excluded points.
func pointsOf(s Space) []Point {
	points := []Point{{}}
	for _, d := range s {
		var longer []Point
		for _, p := range points {
			if !p.meets(d.When) {
				longer = append(longer, append(slices.Clone(p), math.NaN()))
				continue
			}
			for v := d.first(); v <= d.last(); v++ {
				longer = append(longer, append(slices.Clone(p), v))
			}
		}
		points = longer
	}
	return points
}

func TestEverySamplerTriesAllButTheExcluded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSpace(t, false)
		s = append(s, Dimension{Choices: 2})
		left := pointsOf(s)
		for range rapid.IntRange(1, 3).Draw(t, "rules") {
			var rule []Condition
			for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(s)-1), 1, 2).Draw(t, "dimensions") {
				rule = append(rule, Condition{i, []int{rapid.IntRange(0, 2).Draw(t, "value")}})
			}
			if rest := slices.DeleteFunc(slices.Clone(left), func(p Point) bool { return p.meets(rule) }); len(rest) > 0 {
				s.Exclude(rule)
				left = rest
			}
		}
		got := keys(run(drawSampler(t), s, 1000, drawLoss(t)))
		if len(got) != len(left) || slices.ContainsFunc(left, func(p Point) bool { return !slices.Contains(got, p.Key()) }) {
			t.Fatalf("%d points were tried, want %v", len(got), left)
		}
	})
}

func TestNarrowRealRangesAreUsedUp(t *testing.T) {
	for _, c := range []struct {
		lo, hi float64
		want   int
	}{{2, 2, 1}, {1.0000001, 1.0000002, 1}, {0.9999801, 1.000209, 40}, {-1.000209, -0.9999801, 40}, {-1e-323, 1e-323, 5}} {
		for _, algorithm := range algorithms {
			history := run(sampler(algorithm, 1), Space{{Min: c.lo, Max: c.hi}}, 100, func(p Point) float64 { return p[0] })
			if len(history) != c.want {
				t.Errorf("%s found %d values in [%v, %v], want %d", algorithm, len(history), c.lo, c.hi, c.want)
			}
		}
	}
}

func TestALongerSearchBeginsWithTheShorter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, s, loss := drawSampler(t), drawSpace(t, true), drawLoss(t)
		short, long := run(x, s, rapid.IntRange(0, 30).Draw(t, "total"), loss), run(x, s, 30, loss)
		if !slices.Equal(keys(short), keys(long)[:len(short)]) {
			t.Fatalf("%v does not begin with %v", long, short)
		}
	})
}

func TestOneAtATimeEqualsAllAtOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x, s := drawSampler(t), drawSpace(t, true)
		history := run(x, s, rapid.IntRange(0, 20).Draw(t, "done"), drawLoss(t))
		for _, want := range x.Propose(s, history, 20) {
			if got := x.Propose(s, history, 1); len(got) != 1 || got[0].Key() != want.Key() {
				t.Fatalf("point %d is %v, want %v", len(history), got, want)
			}
			history = append(history, Observation{Point: want, Loss: math.NaN()})
		}
	})
}

func TestSeedsGiveOtherPoints(t *testing.T) {
	for _, algorithm := range algorithms {
		s := Space{{Max: 1}, {Max: 1}}
		a, b := sampler(algorithm, 1).Propose(s, nil, 50), sampler(algorithm, 2).Propose(s, nil, 50)
		for _, p := range a {
			if slices.ContainsFunc(b, func(q Point) bool { return slices.Equal(p, q) }) {
				t.Errorf("%s proposes %v for both seeds", algorithm, p)
			}
		}
	}
}

func TestBatch(t *testing.T) {
	for _, c := range []struct {
		algorithm                string
		batch, done, total, want int
	}{
		{"random", 2, 3, 100, 97}, {"sobol", 0, 0, 100, 100}, {"sobol", 0, 7, 5, 0},
		{"tpe", 0, 0, 100, 10}, {"tpe", 0, 0, 6, 6}, {"tpe", 0, 10, 100, 4}, {"tpe", 0, 98, 100, 2}, {"tpe", 0, 7, 5, 0},
		{"tpe", 1, 10, 100, 1}, {"tpe", 32, 0, 100, 32}, {"tpe", 32, 32, 100, 32},
		{"gp", 0, 0, 100, 10}, {"gp", 0, 10, 100, 4}, {"gp", 1, 10, 100, 1}, {"gp", 32, 0, 100, 32},
	} {
		if x, _ := New(c.algorithm, 0, c.batch); x.Batch(c.done, c.total) != c.want {
			t.Errorf("%+v: got %d", c, x.Batch(c.done, c.total))
		}
	}
}

func TestNewRefuses(t *testing.T) {
	if _, err := New("bayes", 0, 0); err == nil || !strings.Contains(err.Error(), `"bayes"; use random, sobol, tpe or gp`) {
		t.Errorf("unknown algorithm: %v", err)
	}
	if _, err := New("tpe", 0, -1); err == nil || !strings.Contains(err.Error(), "negative") {
		t.Errorf("negative batch: %v", err)
	}
}

func TestRangesAreSampledEvenlyOnTheirScale(t *testing.T) {
	s := Space{{Min: -1, Max: 3}, {Min: 1e-4, Max: 1, Log: true}, {Min: 1, Max: 4, Integer: true}, {Choices: 4}, {Min: 1, Max: 40, Integer: true, Log: true}}
	cuts := []float64{0, 1e-3, 1, 0, 1} // each ends the first quarter; for the last, 1.5/0.5 is the fourth root of 40.5/0.5
	for _, algorithm := range algorithms {
		const n = 4000
		points := sampler(algorithm, 1).Propose(s, nil, n)
		for i, cut := range cuts {
			share := float64(len(slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return p[i] > cut }))) / n
			if math.Abs(share-0.25) > 4*math.Sqrt(0.25*0.75/n) {
				t.Errorf("%s: %v of dimension %d is at most %v, want a quarter", algorithm, share, i, cut)
			}
		}
	}
}

func BenchmarkPropose100000(b *testing.B) {
	for name, s := range map[string]Space{
		"reals":  slices.Repeat(Space{{Min: 1e-4, Max: 1, Log: true}}, 8),
		"usedUp": {{Min: 1, Max: 100_000, Integer: true, Log: true}},
	} {
		for _, algorithm := range []string{"random", "sobol"} {
			b.Run(name+"/"+algorithm, func(b *testing.B) {
				for b.Loop() {
					sampler(algorithm, 1).Propose(s, nil, 100_000)
				}
			})
		}
	}
}
