package dataset

import (
	"math"
	"math/rand/v2"
)

// group is some rows that stay together, with how many each class has.
type group struct {
	rows    []int
	classes map[int32]int
}

// holdOutGroups comes as near to the strata's quotas as whole groups allow. It
// keeps the first draw whose size is about right, so that seeds still differ.
func (t *Table) holdOutGroups(rows []int, strata []*stratum, rng *rand.Rand) (kept, held []int) {
	var groups []*group
	byNumber := map[int32]*group{}
	for _, row := range rows {
		g := byNumber[t.Groups[row]]
		if g == nil {
			g = &group{classes: map[int32]int{}}
			byNumber[t.Groups[row]] = g
			groups = append(groups, g)
		}
		g.rows = append(g.rows, row)
		g.classes[t.Labels[row]]++
	}
	wanted := 0
	for _, s := range strata {
		wanted += s.quota
	}
	const draws, tolerance = 20, 0.25
	best := math.Inf(1)
	for draw := 0; draw < draws && best > tolerance*float64(wanted); draw++ {
		rng.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
		inside, outside := takeGroups(groups, strata, wanted, draw >= draws/2)
		if off := math.Abs(float64(len(outside) - wanted)); len(outside) > 0 && off < best || kept == nil {
			kept, held = inside, outside
			if len(held) > 0 {
				best = off
			}
		}
	}
	return kept, held
}

// takeGroups holds out each group that lessens the squared misses of the classes'
// quotas and of their sum, unless a class would be left without a training row.
// With force, it takes the first that it may, however large.
func takeGroups(groups []*group, strata []*stratum, wanted int, force bool) (kept, held []int) {
	taken := make([]int, len(strata))
	for _, g := range groups {
		// Adding n to x changes (x − q)² by n(2(x − q) + n).
		change := len(g.rows) * (2*(len(held)-wanted) + len(g.rows))
		allowed := true
		for class, n := range g.classes {
			change += n * (2*(taken[class]-strata[class].quota) + n)
			allowed = allowed && taken[class]+n < len(strata[class].rows)
		}
		if !allowed || change > 0 && (!force || len(held) > 0) {
			kept = append(kept, g.rows...)
			continue
		}
		for class, n := range g.classes {
			taken[class] += n
		}
		held = append(held, g.rows...)
	}
	return kept, held
}
