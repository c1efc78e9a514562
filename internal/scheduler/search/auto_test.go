package search

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAuto(t *testing.T) {
	excluding := Space{{Choices: 4}, {Choices: 5}}
	excluding.Exclude([]Condition{{0, []int{0}}})
	empty := Space{{Choices: 2}, {Max: 1}}
	empty.Exclude([]Condition{{0, []int{0, 1}}})
	for name, c := range map[string]struct {
		space  Space
		budget int
		want   string
	}{
		"a tiny budget":             {unitCube(3), 10, "sobol"},
		"a small budget":            {unitCube(3), 11, "gp"},
		"a large budget":            {unitCube(3), 1000, "gp"},
		"bounded by time":           {unitCube(3), 10_000, "gp"},
		"many dimensions":           {unitCube(65), 100, "tpe"},
		"many with one choice":      {append(unitCube(3), slices.Repeat(Space{{Choices: 1}}, 70)...), 100, "gp"},
		"all excluded":              {empty, 100, "sobol"},
		"no dimensions":             {nil, 100, "sobol"},
		"all that is not excluded":  {excluding, 15, "sobol"},
		"one short of the space":    {excluding, 14, "gp"},
		"a finite space, timed run": {excluding, 10_000, "sobol"},
	} {
		if got := Auto(c.space, c.budget); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestASpaceIsCoveredByItsSizeAndNoLess(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSpace(t, false)
		if size := len(pointsOf(s)); !s.coveredBy(size) || s.coveredBy(size-1) {
			t.Fatalf("the space has %d points", size)
		}
	})
}
