package dataset

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Parts are the rows of a split, each in the table's order.
type Parts struct{ Train, Validation, Test []int }

// Split draws a seed's stratified split. A group stays on one side, and unless there
// are folds every class keeps a training row. Validation rows come out of the training
// part, so asking for them leaves the test rows alone.
func (t *Table) Split(split sweep.Split, seed int64) (Parts, error) {
	if t.Targets != nil { // which are all one stratum
		return (&Table{Labels: make([]int32, t.Len()), Classes: 1, Groups: t.Groups, TestFrom: t.TestFrom}).Split(split, seed)
	}
	seed = split.SeedFor(seed)
	all := make([]int, len(t.Labels))
	for i := range all {
		all[i] = i
	}
	p := Parts{Train: all[:t.TestFrom], Test: all[t.TestFrom:]}
	switch {
	case split.All:
		return Parts{Train: all}, nil
	case split.Folds > 0:
		if err := t.checkFolds(split.Folds); err != nil {
			return Parts{}, err
		}
		p.Train, p.Test = t.holdOutFold(split, seed)
	case t.TestFrom == 0:
		p.Train, p.Test = t.holdOut(all, split.Test, sweep.Rand(seed, "test rows", 0))
	}
	if split.Validation > 0 {
		p.Train, p.Validation = t.holdOut(p.Train, split.Validation, sweep.Rand(seed, "validation rows", 0))
	}
	if len(p.Train) < 2 || len(p.Test) == 0 || split.Validation > 0 && len(p.Validation) == 0 {
		unit := "rows"
		if t.Groups != nil {
			unit = "groups"
		}
		if t.Classes > 1 {
			unit += " in each class"
		}
		return p, errorf("too few %s to split: there would be %d training, %d validation and %d test rows",
			unit, len(p.Train), len(p.Validation), len(p.Test))
	}
	return p, nil
}

// stratum holds the rows of one class.
type stratum struct {
	rows  []int
	quota int
}

func (t *Table) holdOut(rows []int, share float64, rng *rand.Rand) (kept, held []int) {
	strata := make([]*stratum, t.Classes)
	for i := range strata {
		strata[i] = &stratum{}
	}
	for _, row := range rows {
		strata[t.Labels[row]].rows = append(strata[t.Labels[row]].rows, row)
	}
	allot(strata, share, len(rows), rng)
	if t.Groups != nil {
		kept, held = t.holdOutGroups(rows, strata, rng)
	} else {
		for _, s := range strata {
			rng.Shuffle(len(s.rows), func(i, j int) { s.rows[i], s.rows[j] = s.rows[j], s.rows[i] })
			kept = append(kept, s.rows[s.quota:]...)
			held = append(held, s.rows[:s.quota]...)
		}
	}
	slices.Sort(kept)
	slices.Sort(held)
	return kept, held
}

// allot shares ⌈share × rows⌉ among the strata by largest remainder, with ties
// drawn by lot so that no class is favoured on every seed.
func allot(strata []*stratum, share float64, rows int, rng *rand.Rand) {
	left := int(math.Ceil(share*float64(rows) - 1e-9))
	order := slices.Clone(strata)
	rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	total := left
	for _, s := range order {
		s.quota = max(0, min(total*len(s.rows)/rows, len(s.rows)-1))
		left -= s.quota
	}
	slices.SortStableFunc(order, func(a, b *stratum) int { return cmp.Compare(total*len(b.rows)%rows, total*len(a.rows)%rows) })
	for open := true; open && left > 0; {
		open = false
		for _, s := range order {
			if left > 0 && s.quota < len(s.rows)-1 {
				s.quota++
				left--
				open = true
			}
		}
	}
}
