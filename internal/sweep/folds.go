package sweep

import (
	"cmp"
	"slices"
)

const mostFolds = 1000

// Fold returns the shuffling that a seed belongs to, and the fold of it that the seed tests on.
// Both count from 0.
func (s Split) Fold(seed int64) (repeat int64, fold int) {
	return seed / int64(s.Folds), int(seed % int64(s.Folds))
}

// completeFolds makes the seeds of a cross-validation whole repeats, and refuses the keys that contradict it.
func (s *Spec) completeFolds(root *node) error {
	folds := s.Split.Folds
	if folds == 0 {
		return nil
	}
	split := root.get("split")
	if given := split.get("test"); given != nil {
		return given.errorf("with %d folds, each trial tests on 1/%[1]d of the rows; leave out `test` or `folds`", folds)
	}
	if given := split.get("seed"); given != nil {
		return given.errorf("the split's `seed` gives every trial the same test rows, and `folds` gives each its own; leave one out")
	}
	for _, d := range s.Datasets {
		if d.TestPath != "" {
			return split.get("folds").errorf("the data set %q has a `test_path`, and cross-validation tests on every row in turn; leave one of them out", d.Name)
		}
	}
	s.Split.Test = 1 / float64(folds)
	if len(s.lacking(Tabular)) == len(s.Datasets) { // nothing is split
		return nil
	}

	if root.get("seeds") == nil {
		repeats := (len(s.Seeds) + folds - 1) / folds
		s.Seeds = firstSeeds(repeats * folds)
	}
	return s.checkRepeats(cmp.Or(root.get("seeds"), root))
}

// checkRepeats requires all the folds of each repeat, or some rows would be tested more often than others.
func (s *Spec) checkRepeats(seeds *node) error {
	folds := s.Split.Folds
	given := map[int64]int{}
	for _, seed := range s.Seeds {
		repeat, _ := s.Split.Fold(seed)
		given[repeat]++
	}
	partial := slices.IndexFunc(s.Seeds, func(seed int64) bool {
		repeat, _ := s.Split.Fold(seed)
		return given[repeat] < folds
	})
	if partial < 0 {
		return nil
	}
	if seeds.kind == scalar {
		return seeds.errorf("each seed tests on one of the %d folds, so `seeds` must be a multiple of %[1]d, such as %d; or leave it out",
			folds, len(given)*folds)
	}
	repeat, _ := s.Split.Fold(s.Seeds[partial])
	first := repeat * int64(folds)
	return seeds.errorf("the seeds %d to %d are the %d folds of one shuffling, so list all of them or none", first, first+int64(folds)-1, folds)
}
