package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Finding says who leads on a data set, and whether that can be believed.
func (r *Report) Finding(s *Section) string {
	best := s.Configs.Best()
	switch {
	case best == nil:
		return "No trial has finished with a score." + searchFinding(s, false)
	case best.infeasible:
		return "No configuration is feasible (" + s.constraints() + "), so there is no winner." + searchFinding(s, false)
	case best != s.Configs[0]:
		return "Every configuration that ran to the end has a seed that diverged or failed, so there is no winner." + searchFinding(s, false)
	}
	return r.content.Finding(s) + frontFinding(s) + searchFinding(s, true)
}

// leaderFinding is for a section whose configurations all face one problem.
func leaderFinding(s *Section) string {
	leader := s.Configs[0]
	score := leader.Interval(s.TestedMetric)
	text := fmt.Sprintf("%s ranks first, with a %s of %s", leader.Describe(), Words(s.TestedMetric), Number(score.Mean))
	if !math.IsNaN(score.Low) {
		text += " (95% interval " + Limits(score) + ")"
	}
	text += "."

	runnerUp := s.Configs.Where(func(c *Config) bool { return c.Method != leader.Method }).Best()
	if runnerUp == nil {
		runnerUp = s.Configs[1:].Best()
	}
	if runnerUp != nil {
		text += " " + contrast(leader, runnerUp, "the runner-up")
	}
	baseline := s.Configs.OfMethod(s.Spec.Baseline).Best()
	if baseline != nil && baseline != leader && baseline != runnerUp {
		text += " " + contrast(leader, baseline, "the baseline's best")
	}
	return text
}

// contrast claims a lead only where the corrected interval excludes 0.
func contrast(leader, other *Config, role string) string {
	s := leader.Section
	c := s.compare(leader.testedScores, other.testedScores)
	if s.Spec.Goal == sweep.Min {
		c = s.compare(other.testedScores, leader.testedScores)
	}
	name := role + ", " + other.Describe()
	lead := Number(c.Difference.Mean)
	switch {
	case c.Pairs == 0:
		return fmt.Sprintf("It shares no finished seed with %s.", name)
	case c.Pairs == 1:
		return fmt.Sprintf("Its lead over %s, is %s on one seed, which cannot tell them apart.", name, lead)
	case c.Corrected.Low > 0:
		return fmt.Sprintf("It leads %s, by %s (corrected interval %s).", name, lead, Limits(c.Corrected))
	case c.Corrected.High < 0:
		return fmt.Sprintf("Yet on these rows it trails %s: its lead is %s (corrected interval %s).", name, lead, Limits(c.Corrected))
	}
	return fmt.Sprintf("The %d seeds cannot tell it from %s: its lead is %s (corrected interval %s).", c.Pairs, name, lead, Limits(c.Corrected))
}

// Caveats say how far the findings can be trusted.
func (r *Report) Caveats() (caveats []string) {
	counts := r.collected.Trials
	if counts.Finished() < counts.Total {
		caveats = append(caveats, fmt.Sprintf("This run is unfinished: the report covers %d of %d trials, and its ranking may change.", counts.Finished(), counts.Total))
	}
	caveats = append(caveats, r.content.Caveats(r)...)
	if counts.Diverged+counts.Failed > 0 {
		caveats = append(caveats, fmt.Sprintf("%s diverged and %d failed. They are in no mean, and a configuration with a diverged seed ranks behind those without.",
			phrase.Count(counts.Diverged, "trial"), counts.Failed))
	}
	return caveats
}

// remarks say what was read, and what is special about it.
func (r *Report) remarks(s *Section) []string {
	remarks := s.Info.Brief()
	for i, line := range remarks {
		remarks[i] = strings.TrimPrefix(line, s.Info.Name+": ")
	}
	return append(remarks, r.content.Remarks(s)...)
}
