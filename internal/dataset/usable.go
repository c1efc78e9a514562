package dataset

import (
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// checkUsable refuses a table that no trial could learn from, and notes small classes.
func checkUsable(t *Table, info *Info, split sweep.Split) error {
	if constant := constantColumns(t.Rows); constant == t.Features() {
		return errorf("no usable feature: every column is constant")
	} else if constant > 0 {
		info.notef("%s will be 0 once standardised", phrase.Count(constant, "constant feature"))
	}
	parts, err := t.Split(split, 0)
	if err != nil || split.All {
		return err
	}
	if split.Folds > 0 {
		return checkEachFold(t, info, split)
	}
	if t.Targets != nil {
		return nil
	}
	if err := checkParts(t, info, parts, split); err != nil {
		return err
	}
	var single []string
	for class, count := range info.ClassCounts {
		if count == 1 && t.TestFrom == 0 {
			single = append(single, info.ClassNames[class])
		}
	}
	if single != nil {
		info.notef("classes of one row are too small to split, and stay in training: %s", QuoteSome(single))
	}
	return nil
}

func checkParts(t *Table, info *Info, parts Parts, split sweep.Split) error {
	classesOf := func(rows []int) (names []string) {
		present := make([]bool, t.Classes)
		for _, row := range rows {
			if label := t.Labels[row]; !present[label] {
				present[label], names = true, append(names, info.ClassNames[label])
			}
		}
		return names
	}
	trained := classesOf(parts.Train)
	tested := classesOf(parts.Test)
	unseen := slices.DeleteFunc(slices.Clone(tested), func(name string) bool { return slices.Contains(trained, name) })
	switch {
	case len(trained) == 1:
		return errorf("the training rows have a single class, %q", trained[0])
	case len(unseen) == len(tested):
		return errorf("the test rows have the classes %s, and the training rows only %s", QuoteSome(tested), QuoteSome(trained))
	case len(unseen) > 0:
		info.notef("no training row has the test rows' classes %s", QuoteSome(unseen))
	case len(tested) == 1:
		info.notef("the test rows have a single class, %q, so accuracy says little", tested[0])
	}
	if share := float64(len(parts.Test)) / float64(len(t.Rows)); t.TestFrom == 0 && t.Groups != nil && math.Abs(share-split.Test) > split.Test/4 {
		info.notef("the groups are so large that seed 0 tests on %.0f%% of the rows, not %.0f%%", 100*share, 100*split.Test)
	}
	return nil
}

func constantColumns(rows [][]float64) int {
	first := slices.Clone(rows[0])
	constant := make([]int, len(rows[0]))
	for j := range constant {
		constant[j] = j
	}
	for _, row := range rows {
		constant = slices.DeleteFunc(constant, func(j int) bool {
			if format.IsMissing(first[j]) {
				first[j] = row[j]
			}
			return row[j] != first[j] && !format.IsMissing(row[j])
		})
	}
	return len(constant)
}
