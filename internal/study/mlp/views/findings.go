package views

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/view/report"
)

// Finding also sets the leader beside a model that has learnt nothing.
func (c *content) Finding(s *report.Section) string {
	text := c.Plain.Finding(s)
	if s.Spec.HasProblems() { // of which each has its own leader
		return text
	}
	if regresses(s) {
		return text + besideTheMean(s.Configs[0])
	}
	majority := c.curves.majority[s].Value()
	accuracy := s.Configs[0].Interval("test_accuracy")
	if s.Spec.Tune == nil && (accuracy.Mean <= majority || accuracy.Low <= majority) {
		return text + fmt.Sprintf(" It does not clearly beat always answering the commonest class, whose accuracy is %s.", report.Number(majority))
	}
	return text + fmt.Sprintf(" The majority-class rate is %s.", report.Number(majority))
}

func besideTheMean(leader *report.Config) string {
	r2 := leader.Interval("test_r2")
	switch {
	case math.IsNaN(r2.Mean):
		return ""
	case r2.Mean <= 0 || r2.Low <= 0:
		return fmt.Sprintf(" With a test R² of %s, it does not clearly beat always answering the mean.", report.Number(r2.Mean))
	}
	return fmt.Sprintf(" Its test R² is %s, where always answering the mean has 0.", report.Number(r2.Mean))
}

func (*content) Caveats(r *report.Report) []string {
	caveats := []string{rankingCaveat(r.Spec.Metric), intervalCaveat(r)}
	if len(r.Hardware) > 1 {
		caveats = append(caveats, "The trials ran on different hardware. Each data set's times are those of the hardware that ran most of its trials.")
	}
	return caveats
}

func rankingCaveat(metric string) string {
	ranked := "Configurations are ranked by " + report.Words(metric)
	switch {
	case strings.HasPrefix(metric, "validation_"):
		return ranked + ", and the findings also quote test rows, which took no part in the choice. A winner picked on test rows would be optimistic."
	case strings.HasPrefix(metric, "test_"):
		return ranked + ". A winner picked on test rows is optimistic: part of its score is luck. " +
			"For an honest estimate, rank on validation rows: set split: {validation: 0.2}, and no test metric."
	}
	return ranked + ", which says how well they fit and not how well they predict."
}

func intervalCaveat(r *report.Report) string {
	spec := r.Spec
	isSplitAnew := func(s *report.Section) bool { return !s.Info.Data.OwnTest }
	switch {
	case len(spec.Seeds) == 1:
		return "There is one seed, so there are no intervals and no bias or variance: those measure how results differ between seeds."
	case spec.Split.Fixed:
		return "Intervals are 95% t intervals over seeds that all share one split. Neither they nor the corrected intervals cover " +
			"the choice of rows, so a lead holds for this split alone. To compare methods, leave out the split's seed."
	case !slices.ContainsFunc(r.Sections(), isSplitAnew):
		return "Intervals are 95% t intervals over seeds that all share the test rows. Differences on those rows take the plain paired test, " +
			"which does not cover the choice of rows, so a lead holds for this test part alone."
	}
	return "Intervals are 95% t intervals over seeds. Random splits and folds overlap, so they are too narrow for new data; " +
		"a lead is claimed only where Nadeau and Bengio's corrected interval excludes 0."
}

func (*content) Remarks(s *report.Section) []string {
	const effect = "; variance and intervals leave out the choice of training data"
	switch split := s.Spec.Split; {
	case split.Fixed:
		return []string{fmt.Sprintf("the split and any noise are those of seed %d, so seeds vary only the initial weights, the order of rows and any subset", split.Seed) + effect}
	case split.Folds > 0 && len(s.Spec.Seeds) == split.Folds:
		return []string{fmt.Sprintf("the seeds are the %d folds of a cross-validation, which tests each row once; bias and variance need two repeats, as with seeds: %d", split.Folds, 2*split.Folds)}
	case split.Folds > 0:
		return []string{fmt.Sprintf("the seeds are %d repeats of a cross-validation with %d folds, each of which tests every row once", len(s.Spec.Seeds)/split.Folds, split.Folds)}
	case s.Info.Data.OwnTest:
		return []string{"the test part is fixed, so seeds vary only the initial weights, the order of rows, any subset, noise and validation rows" + effect}
	}
	return nil
}
