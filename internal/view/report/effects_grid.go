package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/view"
)

// gridEffect follows a line through the best configuration that has the parameter. It is nil if there is no line.
func gridEffect(s *Section, axis *Axis) *effect {
	configs := s.Configs.Scored().Where(axis.AppliesTo)
	if len(configs) == 0 {
		return nil
	}
	configs, setting := onOneProblem(configs, axis)
	best, line := bestLine(s, configs, axis)
	if len(line) < 2 {
		return nil
	}

	var e *effect
	var asides []string
	if axis.Numeric() {
		e = &effect{from: line[:1], to: line[len(line)-1:]}
		e.opening = fmt.Sprintf("As %s goes from %s to %s", axis.Name, axis.shown(e.from[0]), axis.shown(e.to[0]))
	} else {
		e = categoryEffect(s, axis, slices.Collect(slices.Chunk(line, 1)))
	}
	gap := rankedMargin(e.from[0], e.to[0])
	if gap.Pairs > 1 && !gap.clear() && gap.Difference.Mean != 0 {
		asides = append(asides, "within the seeds' noise")
	}
	if !e.from[0].Complete() || !e.to[0].Complete() {
		asides = append(asides, "without the seeds that diverged or failed")
	}
	if peak := innerPeak(line); peak != nil && axis.Numeric() && !axis.Problem {
		asides = append(asides, fmt.Sprintf("best at %s, with %s", axis.shown(peak), Amount(s.Spec.Metric, peak.Mean(s.Spec.Metric))))
	}
	if asides != nil {
		e.aside = " (" + strings.Join(asides, "; ") + ")"
	}

	// The reader takes the others to be the leader's, unless told.
	switch {
	case axis.isMethod() && setting != "":
		e.opening += " at " + setting
	case !axis.isMethod() && len(s.Swept) > 1 && (best != s.Configs[0] || s.Spec.HasProblems()):
		e.opening += " for " + best.Describe(axis)
	}
	return e
}

// bestLine returns the line through the best of the methods' leaders that has one, since
// a parameter may be swept for only some methods. Along the method itself, each is at its best.
func bestLine(s *Section, ranked Configs, axis *Axis) (best *Config, line Configs) {
	leaders := s.BestOfEachMethod(ranked)
	if axis.isMethod() {
		return ranked[0], leaders
	}
	slices.SortStableFunc(leaders, func(a, b *Config) int { return a.Rank - b.Rank })
	for _, leader := range leaders {
		line = lineThrough(ranked, leader, axis)
		if len(line) > 1 {
			return leader, line
		}
	}
	return nil, nil
}

// innerPeak returns the first in rank on a line if it beats both ends, which then hide what the parameter can do.
func innerPeak(line Configs) *Config {
	peak := slices.MinFunc(line, func(a, b *Config) int { return a.Rank - b.Rank })
	spec := peak.Section.Spec
	for _, end := range []*Config{line[0], line[len(line)-1]} {
		if view.CompareScores(spec.Goal, peak.Mean(spec.Metric), end.Mean(spec.Metric)) >= 0 {
			return nil
		}
	}
	return peak
}
