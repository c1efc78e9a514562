package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// A second name longer than this would bury the answer.
const longestInHeadline = 60

// leaderFinding is for a section whose configurations all face one problem.
// It starts with the metric that ranks, as status does, and goes on to the test rows.
func leaderFinding(s *Section) string {
	first := s.Configs[0]
	metric := s.Spec.Metric
	text := first.Describe() + " ranks first"
	if first.Rank != 1 {
		text += " of those selected"
	}
	text += fmt.Sprintf(", with a mean %s of %s", Words(metric), Score(metric, first.Mean(metric)))

	next := nextBest(s)
	var named string // the other configuration that the first sentence names, if any
	if next == nil {
		text += intervalAside(metric, first.Interval(metric)) + "."
	} else {
		gap := rankedMargin(first, next)
		if name := next.Describe(); len(name) <= longestInHeadline {
			named = name
		}
		text += ": it " + gap.words(cmp.Or(named, "the next best"), "") + "." + intervalsSentence(first, gap)
	}

	lead := leadOf(s)
	return text + reservations(lead, named) + testFinding(first) + rivalFinding(s, next, lead)
}

// leadOf returns the leader with its ties, as status has them.
func leadOf(s *Section) protocol.Leader {
	contenders := make([]view.Contender, len(s.Configs))
	for i, c := range s.Configs {
		contenders[i] = c.contender()
	}
	lead := view.Lead(s.Spec, s.Info.Name, contenders, s.rowRatio(s.Spec.Metric))
	if lead == nil {
		return protocol.Leader{}
	}
	return *lead
}

// nextBest passes over those with a better mean, which rank behind for another reason.
func nextBest(s *Section) *Config {
	metric := s.Spec.Metric
	best := s.Configs[0].Mean(metric)
	for _, c := range s.Configs[1:] {
		if c.hasScore() && !c.infeasible && view.CompareScores(s.Spec.Goal, c.Mean(metric), best) >= 0 {
			return c
		}
	}
	return nil
}

// reservations leaves out a tie that the first sentence has named.
func reservations(lead protocol.Leader, named string) string {
	i := slices.Index(lead.Tied, named)
	if i < 0 {
		return lead.Reservations()
	}
	lead.Tied = slices.Concat(lead.Tied[:i], lead.Tied[i+1:])
	lead.Ties--
	return strings.Replace(lead.Reservations(), " It is tied", " It is also tied", 1)
}

func intervalsSentence(first *Config, gap margin) string {
	metric := gap.metric
	score := first.Interval(metric)
	if math.IsNaN(score.Low) {
		return ""
	}
	text := " Its 95% interval is " + ScoreLimits(metric, score)
	if gap.Corrected.Low < gap.Corrected.High {
		text += ", and the corrected interval of its lead is " + ScoreLimits(metric, gap.Corrected)
	}
	return text + "."
}

// intervalAside is empty or starts with a space.
func intervalAside(metric string, i stats.Interval) string {
	if math.IsNaN(i.Low) {
		return ""
	}
	return " (95% interval " + ScoreLimits(metric, i) + ")"
}

// testFinding gives the leader's test score, where validation rows chose it.
func testFinding(first *Config) string {
	metric := first.Section.TestedMetric
	if metric == first.Section.Spec.Metric {
		return ""
	}
	score := first.Interval(metric)
	return fmt.Sprintf(" Its %s, which took no part in the choice, is %s%s.", Words(metric), Score(metric, score.Mean), intervalAside(metric, score))
}

// rivalFinding sets the leader beside the baseline, or else beside the best of the other methods.
func rivalFinding(s *Section, next *Config, lead protocol.Leader) string {
	first := s.Configs[0]
	others := s.Configs.Where(func(c *Config) bool { return c.Method != first.Method && !c.infeasible })
	baseline := others.OfMethod(s.Spec.Baseline).Best()
	rival := cmp.Or(baseline, others.Best(), next)
	if rival == nil || s.lacksTested {
		return ""
	}
	subject := " On test rows it "
	if s.TestedMetric == s.Spec.Metric {
		if rival == next || slices.Contains(lead.Tied, rival.Describe()) {
			return ""
		}
		subject = " It "
	}
	name := rival.Describe()
	if rival == baseline {
		name = "the baseline " + name
	}
	gap := testedMargin(first, rival)
	var aside string
	if gap.Pairs > 1 {
		aside = " (corrected interval " + ScoreLimits(gap.metric, gap.Corrected) + ")"
	}
	return subject + gap.words(name, aside) + "."
}
