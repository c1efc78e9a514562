package dataset

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// checkFolds refuses a table that cannot be cut into so many folds.
func (t *Table) checkFolds(folds int) error {
	switch {
	case t.TestFrom > 0:
		return errorf("it has test rows of its own, and cross-validation tests on every row in turn; leave out `folds`")
	case t.Groups != nil && t.groupCount() < folds:
		return errorf("%d folds need at least %[1]d groups, and there are %d; lower `folds`", folds, t.groupCount())
	case t.Len() < folds:
		return errorf("%d folds need at least %[1]d rows, and there are %d; lower `folds`", folds, t.Len())
	}
	return nil
}

func (t *Table) groupCount() int { return int(slices.Max(t.Groups)) + 1 }

// holdOutFold tests on the seed's fold. The seeds of one repeat draw the same folds.
func (t *Table) holdOutFold(split sweep.Split, seed int64) (kept, held []int) {
	repeat, tested := split.Fold(seed)
	deal := t.dealRows
	if t.Groups != nil {
		deal = t.dealGroups
	}
	for row, fold := range deal(split.Folds, sweep.Rand(repeat, "folds", 0)) {
		if fold == tested {
			held = append(held, row)
		} else {
			kept = append(kept, row)
		}
	}
	return kept, held
}

// dealRows returns each row's fold. It deals one shuffled class after another
// like cards, so that folds differ by at most one row, in all and of each class.
func (t *Table) dealRows(folds int, rng *rand.Rand) []int {
	classOrder := rng.Perm(t.Classes)
	rows := rng.Perm(t.Len())
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(classOrder[t.Labels[a]], classOrder[t.Labels[b]]) })
	foldOf := make([]int, len(rows))
	for i, row := range rows {
		foldOf[row] = i % folds
	}
	return foldOf
}

// dealGroups returns each row's fold. Each group in turn goes to the fold that
// has the smallest share so far of its rows' classes, and of all rows.
func (t *Table) dealGroups(folds int, rng *rand.Rand) []int {
	classSizes := make([]int, t.Classes)
	for _, label := range t.Labels {
		classSizes[label]++
	}
	sizes := make([]int, folds)
	taken := make([][]int, folds) // by class
	for fold := range taken {
		taken[fold] = make([]int, t.Classes)
	}

	foldOf := make([]int, t.Len())
	crowding := make([]float64, folds)
	for _, rows := range t.shuffledGroups(folds, rng) {
		for fold := range crowding {
			crowding[fold] = float64(len(rows)*sizes[fold]) / float64(t.Len())
			for _, row := range rows {
				class := t.Labels[row]
				crowding[fold] += float64(taken[fold][class]) / float64(classSizes[class])
			}
		}
		fold := slices.Index(crowding, slices.Min(crowding))
		sizes[fold] += len(rows)
		for _, row := range rows {
			foldOf[row] = fold
			taken[fold][t.Labels[row]]++
		}
	}
	return foldOf
}

// shuffledGroups returns each group's rows. Large groups come first, so that the small
// ones can even the folds out. The rest are not sorted, or every repeat would be alike.
func (t *Table) shuffledGroups(folds int, rng *rand.Rand) [][]int {
	groups := make([][]int, t.groupCount())
	for row, group := range t.Groups {
		groups[group] = append(groups[group], row)
	}
	rng.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	large := t.Len() / folds / 3
	slices.SortStableFunc(groups, func(a, b []int) int { return cmp.Compare(max(len(b), large), max(len(a), large)) })
	return groups
}

// checkEachFold refuses a cross-validation of which some fold cannot be trained, and notes uneven ones.
func checkEachFold(t *Table, info *Info, split sweep.Split) error {
	smallest := t.Len()
	largest := 0
	lacking := make([]bool, t.Classes) // in the training rows of some fold
	for fold := range split.Folds {
		parts, err := t.Split(split, int64(fold))
		if err != nil {
			return err
		}
		smallest = min(smallest, len(parts.Test))
		largest = max(largest, len(parts.Test))
		if t.Targets != nil {
			continue
		}
		trained := t.classesAmong(parts.Train)
		if names := namesWhere(info, trained); len(names) == 1 {
			return errorf("without fold %d, the training rows have a single class, %q; leave out `folds`, or add rows of the other classes", fold, names[0])
		}
		for class, has := range trained {
			lacking[class] = lacking[class] || !has
		}
	}
	if names := namesWhere(info, lacking); names != nil {
		info.notef("some classes lie wholly in one fold, whose trial never trains on them: %s", QuoteSome(names))
	}
	if t.Groups != nil && 2*largest > 3*smallest {
		info.notef("the groups are so uneven that the folds have from %d to %d rows", smallest, largest)
	}
	return nil
}

// classesAmong reports, for each class, whether any of the rows has it.
func (t *Table) classesAmong(rows []int) []bool {
	present := make([]bool, t.Classes)
	for _, row := range rows {
		present[t.Labels[row]] = true
	}
	return present
}

func namesWhere(info *Info, chosen []bool) (names []string) {
	for class, name := range info.ClassNames {
		if chosen[class] {
			names = append(names, name)
		}
	}
	return names
}
