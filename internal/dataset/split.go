package dataset

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pcsweep/pcsweep/internal/stream"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Parts are the rows of a split, each in the table's order.
type Parts struct{ Train, Validation, Test []int }

// Split draws a seed's stratified split. A group stays on one side, and every
// class keeps a training row. Validation rows come out of the training part, so
// asking for them leaves the test rows alone.
func (t *Table) Split(split sweep.Split, seed int64) (Parts, error) {
	all := make([]int, len(t.Rows))
	for i := range all {
		all[i] = i
	}
	p := Parts{Train: all[:t.TestFrom], Test: all[t.TestFrom:]}
	if t.TestFrom == 0 {
		p.Train, p.Test = t.holdOut(all, split.Test, stream.New(seed, "test rows", 0))
	}
	if split.Validation > 0 {
		p.Train, p.Validation = t.holdOut(p.Train, split.Validation, stream.New(seed, "validation rows", 0))
	}
	if len(p.Train) < 2 || len(p.Test) == 0 || split.Validation > 0 && len(p.Validation) == 0 {
		unit := "rows"
		if t.Groups != nil {
			unit = "groups"
		}
		return p, errorf("too few %s in each class to split: there would be %d training, %d validation and %d test rows",
			unit, len(p.Train), len(p.Validation), len(p.Test))
	}
	return p, nil
}

// stratum holds the units, rows or groups, in which one class prevails.
type stratum struct {
	units [][]int
	rows  int
	quota int
}

func (t *Table) holdOut(rows []int, share float64, rng *rand.Rand) (kept, held []int) {
	strata := t.strata(rows)
	allot(strata, share, len(rows), rng)
	for _, s := range strata {
		rng.Shuffle(len(s.units), func(i, j int) { s.units[i], s.units[j] = s.units[j], s.units[i] })
		taken := 0
		for i, unit := range s.units {
			// A unit is taken if that comes nearer the quota, or else none would be.
			wanted := 2*taken+len(unit) <= 2*s.quota || taken == 0 && s.quota > 0 && i == len(s.units)-2
			if wanted && taken+len(unit) < s.rows {
				held, taken = append(held, unit...), taken+len(unit)
			} else {
				kept = append(kept, unit...)
			}
		}
	}
	slices.Sort(kept)
	slices.Sort(held)
	return kept, held
}

func (t *Table) strata(rows []int) []*stratum {
	var units [][]int
	places := map[int32]int{}
	for i, row := range rows {
		if t.Groups == nil {
			units = append(units, rows[i:i+1])
		} else if at, seen := places[t.Groups[row]]; seen {
			units[at] = append(units[at], row)
		} else {
			places[t.Groups[row]], units = len(units), append(units, []int{row})
		}
	}
	strata := make([]*stratum, t.Classes)
	for i := range strata {
		strata[i] = &stratum{}
	}
	votes := make([]int, t.Classes)
	for _, unit := range units {
		top := t.Labels[unit[0]]
		for _, row := range unit {
			if votes[t.Labels[row]]++; votes[t.Labels[row]] > votes[top] {
				top = t.Labels[row]
			}
		}
		for _, row := range unit {
			votes[t.Labels[row]] = 0
		}
		strata[top].units, strata[top].rows = append(strata[top].units, unit), strata[top].rows+len(unit)
	}
	return strata
}

// allot shares ⌈share × rows⌉ among the strata by largest remainder, with ties
// drawn by lot so that no class is favoured on every seed.
func allot(strata []*stratum, share float64, rows int, rng *rand.Rand) {
	left := int(math.Ceil(share*float64(rows) - 1e-9))
	order := slices.Clone(strata)
	rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	total := left
	for _, s := range order {
		s.quota = max(0, min(total*s.rows/rows, s.rows-1))
		left -= s.quota
	}
	slices.SortStableFunc(order, func(a, b *stratum) int { return cmp.Compare(total*b.rows%rows, total*a.rows%rows) })
	for open := true; open && left > 0; {
		open = false
		for _, s := range order {
			if left > 0 && s.quota < s.rows-1 {
				s.quota, left, open = s.quota+1, left-1, true
			}
		}
	}
}
