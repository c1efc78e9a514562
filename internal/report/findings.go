package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/pcsweep/pcsweep/internal/spelling"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// finding says who leads on a data set, and whether that can be believed.
func (s *section) finding() string {
	switch {
	case len(s.configs) > 0 && s.configs[0].usable():
		return s.parts.finding(s) + s.searchFinding(true)
	case s.best(func(*config) bool { return true }) != nil:
		return "Every configuration that ran to the end has a seed that diverged or failed, so there is no winner." + s.searchFinding(false)
	}
	return "No trial has finished with a score." + s.searchFinding(false)
}

// leaderFinding is for a section whose configurations all face one problem.
func (s *section) leaderFinding() string {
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
	return text
}

// contrast claims a lead only where the corrected interval excludes 0.
func (s *section) contrast(leader, other *config, role string) string {
	c := stats.Compare(leader.tested, other.tested, s.overlap())
	if s.spec.Goal == sweep.Min {
		c = stats.Compare(other.tested, leader.tested, s.overlap())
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

// overlap is the ratio of tested to training rows, or 0 where the seeds do not split one table.
func (s *section) overlap() float64 {
	if s.rowRatio.count == 0 {
		return 0
	}
	return s.rowRatio.value()
}

// plainCaveats claim nothing of how a study uses its seeds or its rows.
func (r *Report) plainCaveats() []string {
	intervals := "Intervals are 95% t intervals over seeds, and a lead is claimed only where the interval of the paired difference excludes 0."
	if len(r.run.Spec.Seeds) == 1 {
		intervals = "There is one seed, so there are no intervals."
	}
	return []string{"Configurations are ranked by " + words(r.run.Spec.Metric) + ". The best of many is optimistic: part of its score is luck.", intervals}
}

// caveats say how far the findings can be trusted.
func (r *Report) caveats() (caveats []string) {
	counts := r.tables.Trials
	if counts.Finished() < counts.Total {
		caveats = append(caveats, fmt.Sprintf("This run is unfinished: the report covers %d of %d trials, and its ranking may change.", counts.Finished(), counts.Total))
	}
	caveats = append(caveats, r.parts.caveats(r)...)
	if counts.Diverged+counts.Failed > 0 {
		caveats = append(caveats, fmt.Sprintf("%s diverged and %d failed. They are in no mean, and a configuration with a diverged seed ranks behind those without.",
			spelling.Count(counts.Diverged, "trial"), counts.Failed))
	}
	return caveats
}

// remarks say what was read, and what is special about it.
func (s *section) remarks() []string {
	remarks := s.info.Brief()
	for i, line := range remarks {
		remarks[i] = strings.TrimPrefix(line, s.info.Name+": ")
	}
	return append(remarks, s.parts.remarks(s)...)
}
