package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

func number(x float64) string {
	if math.IsNaN(x) {
		return "–"
	} else if math.Abs(x) < 1e-14 { // the rounding in a difference of equal means
		return "0"
	}
	return chart.Number(x, 3)
}

func between(i stats.Interval) string { return span(i.Low, i.High) }

// finding says who leads on a data set, and whether that can be believed.
func (s *section) finding() string {
	if len(s.configs) == 0 || !s.configs[0].usable() {
		return "No trial has finished with a score."
	}
	leader, metric := s.configs[0], testedMetric(s.spec)
	score := leader.interval(metric)
	text := fmt.Sprintf("%s ranks first, with a %s of %s", s.describe(leader), words(metric), number(score.Mean))
	if !math.IsNaN(score.Low) {
		text += " (95% interval " + between(score) + ")"
	}
	text += "."

	rival := s.best(func(c *config) bool { return s.method(c) != s.method(leader) })
	if rival == nil {
		rival = s.best(func(c *config) bool { return c != leader })
	}
	if rival != nil {
		text += " " + s.contrast(leader, rival, "the runner-up")
	}
	if baseline := s.best(func(c *config) bool { return s.method(c) == s.spec.Baseline }); baseline != nil && baseline != leader && baseline != rival {
		text += " " + s.contrast(leader, baseline, "the baseline's best")
	}
	majority := s.majority.value()
	if accuracy := leader.interval("test_accuracy"); accuracy.Mean <= majority || accuracy.Low <= majority {
		return text + fmt.Sprintf(" It does not clearly beat always answering the commonest class, whose accuracy is %s.", number(majority))
	}
	return text + fmt.Sprintf(" The majority-class rate is %s.", number(majority))
}

// best returns the highest-ranked configuration with a score that meets a condition, or nil.
func (s *section) best(meets func(*config) bool) *config {
	if i := slices.IndexFunc(s.configs, func(c *config) bool { return c.usable() && meets(c) }); i >= 0 {
		return s.configs[i]
	}
	return nil
}

// contrast claims a lead only where the corrected interval excludes 0.
func (s *section) contrast(leader, other *config, role string) string {
	c := stats.Compare(leader.tested, other.tested, s.rowRatio.value())
	if s.spec.Goal == sweep.Min {
		c = stats.Compare(other.tested, leader.tested, s.rowRatio.value())
	}
	name, lead := role+", "+s.describe(other), number(c.Difference.Mean)
	switch {
	case c.Pairs == 0:
		return fmt.Sprintf("It shares no finished seed with %s.", name)
	case c.Pairs == 1:
		return fmt.Sprintf("Its lead over %s, is %s on one seed, which cannot tell them apart.", name, lead)
	case c.Corrected.Low > 0:
		return fmt.Sprintf("It leads %s, by %s (corrected interval %s).", name, lead, between(c.Corrected))
	case c.Corrected.High < 0:
		return fmt.Sprintf("Yet on these rows it trails %s: its lead is %s (corrected interval %s).", name, lead, between(c.Corrected))
	}
	return fmt.Sprintf("The %d seeds cannot tell it from %s: its lead is %s (corrected interval %s).", c.Pairs, name, lead, between(c.Corrected))
}

// caveats say how far the findings can be trusted.
func (r *Report) caveats() (caveats []string) {
	spec, counts := r.run.Spec, r.tables.Trials
	if counts.Finished() < counts.Total {
		caveats = append(caveats, fmt.Sprintf("This run is unfinished: the report covers %d of %d trials, and its ranking may change.", counts.Finished(), counts.Total))
	}
	switch {
	case strings.HasPrefix(spec.Metric, "validation_"):
		caveats = append(caveats, fmt.Sprintf("Configurations are ranked by %s, and the findings quote test rows, which took no part in the choice. "+
			"A winner picked on test rows would be optimistic.", words(spec.Metric)))
	case strings.HasPrefix(spec.Metric, "test_"):
		caveats = append(caveats, fmt.Sprintf("Configurations are ranked by %s. A winner picked on test rows is optimistic: part of its score is luck. "+
			"For an honest estimate, rank on validation rows: set split: {validation: 0.2}, and no test metric.", words(spec.Metric)))
	default:
		caveats = append(caveats, fmt.Sprintf("Configurations are ranked by %s, which says how well they fit and not how well they predict.", words(spec.Metric)))
	}
	switch {
	case len(spec.Seeds) == 1:
		caveats = append(caveats, "There is one seed, so there are no intervals and no bias or variance: those measure how results differ between seeds.")
	case spec.Split.Fixed:
		caveats = append(caveats, "Intervals are 95% t intervals over seeds that all share one split. Neither they nor the corrected intervals cover "+
			"the choice of rows, so a lead holds for this split alone. To compare methods, leave out the split's seed.")
	default:
		caveats = append(caveats, "Intervals are 95% t intervals over seeds. Random splits overlap, so they are too narrow for new data; "+
			"a lead is claimed only where Nadeau and Bengio's corrected interval excludes 0.")
	}
	if counts.Diverged+counts.Failed > 0 {
		caveats = append(caveats, fmt.Sprintf("%s diverged and %d failed. They are in no mean, and a configuration with a diverged seed ranks behind those without.",
			format.Count(counts.Diverged, "trial"), counts.Failed))
	}
	if len(r.hardware) > 1 {
		caveats = append(caveats, "The trials ran on different hardware. Each data set's times are those of the hardware that ran most of its trials.")
	}
	return caveats
}

// remarks say what was read, and what is special about it.
func (s *section) remarks() []string {
	remarks := s.info.Brief()
	for i, line := range remarks {
		remarks[i] = strings.TrimPrefix(line, s.info.Name+": ")
	}
	if s.spec.Split.Fixed {
		remarks = append(remarks, fmt.Sprintf("the split and any noise are those of seed %d, so seeds vary only the initial weights, the order of rows and any subset; "+
			"variance and intervals leave out the choice of training data", s.spec.Split.Seed))
	} else if s.info.Data.OwnTest {
		remarks = append(remarks, "the test part is fixed, so seeds vary only the initial weights, the order of rows, any subset, noise and validation rows; "+
			"variance and intervals leave out the choice of training data")
	}
	return remarks
}
