package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

const tunedTitle = "Tuned methods"

// significant is the level of every test, as 95% is that of every interval.
const significant = 0.05

// contenders returns the section's configurations in the grid's order.
func (s *Section) contenders() []view.Contender {
	contenders := make([]view.Contender, len(s.Configs))
	for _, c := range s.Configs {
		contenders[c.place] = c.contender()
	}
	return contenders
}

// tune comes after the trials have been read.
func (s *Section) tune() {
	if s.Spec.Tune != nil && !s.lacksTested {
		s.tuned = slices.Concat(view.Tune(s.Spec, s.contenders(), s.rowRatio(s.TestedMetric))...)
	}
}

func (s *Section) tunedName(m *view.Tuned) string {
	return s.Spec.Describe(m.Params, s.problems.Names()...)
}

func (s *Section) tunedScore(m *view.Tuned) stats.Interval {
	return view.Bounded(s.TestedMetric, m.Score())
}

// tunedFinding is for a section with one problem.
func tunedFinding(s *Section) string {
	first := s.tuned[0]
	metric := s.TestedMetric
	score := s.tunedScore(first)
	if Precise(score.Mean) == Missing {
		return "No trial has reported " + metric + ", on which the tuned methods are compared."
	}
	text := fmt.Sprintf("Once tuned, %s ranks first, with a mean %s of %s", s.tunedName(first), Words(metric), Score(metric, score.Mean))
	if len(s.tuned) == 1 {
		return text + intervalAside(metric, score) + "." + budgetSentence(s)
	}

	rival := s.tuned[1]
	name := s.tunedName(rival)
	if first.Compared() {
		rival = first.Baseline
		name = "the baseline " + s.tunedName(rival)
	}
	gap := newMargin(s, metric, score.Mean, first.Tested, rival.Tested)
	var aside string
	if gap.Pairs > 1 {
		aside = fmt.Sprintf(" (corrected interval %s, p = %s)", ScoreLimits(metric, gap.Corrected), PValue(gap.CorrectedP))
	}
	return text + ": it " + gap.words(name, aside) + "." + holmSentence(s) + budgetSentence(s)
}

// holmSentence names the methods that differ from the baseline, given how many were compared.
func holmSentence(s *Section) string {
	if len(s.Spec.Seeds) == 1 {
		return ""
	}
	var verdicts []string
	for _, m := range s.tuned {
		if !m.Compared() || !(m.Test.CorrectedHolm < significant) {
			continue
		}
		verdict := " is worse"
		if view.CompareScores(s.Spec.Goal, m.Test.Difference.Mean, 0) < 0 {
			verdict = " is better"
		}
		verdicts = append(verdicts, s.tunedName(m)+verdict)
	}
	if verdicts == nil {
		return " After Holm's correction, no method differs from the baseline."
	}
	return " After Holm's correction, " + listed(verdicts) + " than the baseline."
}

func budgetSentence(s *Section) string {
	var names []string
	for _, axis := range s.Swept {
		if slices.Contains(s.Spec.Tune, axis.Name) {
			names = append(names, axis.Name)
		}
	}
	byBudget := func(a, b *view.Tuned) int { return len(a.Choices) - len(b.Choices) }
	most := len(slices.MaxFunc(s.tuned, byBudget).Choices)
	if least := len(slices.MinFunc(s.tuned, byBudget).Choices); least < most {
		return fmt.Sprintf(" The budgets are not equal here: the methods have from %d to %d candidates.", least, most)
	}
	return fmt.Sprintf(" For each seed, each method chose its %s among %s, on validation rows.", cmp.Or(listed(names), "parameters"), phrase.Count(most, "candidate"))
}

func tunedTable(s *Section) Grid {
	metric := s.TestedMetric
	g := Grid{
		Head: slices.Concat(s.problems.Names(), []string{
			"rank", "method", "seeds", Words(metric), "95% interval",
			Words(metric) + " minus baseline", "corrected interval", "corrected p", "after Holm", "chosen (by how many seeds)",
		}),
		Caption: "Each seed chooses on its own validation rows and is scored on its own test rows. The baseline is tuned in the same way.",
	}
	for _, m := range s.tuned[:min(len(s.tuned), mostTableRows/len(s.Spec.Datasets))] {
		var row []string
		for _, axis := range s.problems {
			row = append(row, cmp.Or(m.Params[axis.Name], Missing))
		}
		score := s.tunedScore(m)
		row = append(row, strconv.Itoa(m.Rank), s.tunedName(m), describeSeeds(m.Seeds), Score(metric, score.Mean), ScoreLimits(metric, score))
		switch {
		case m.Compared():
			difference := view.BoundedDifference(metric, score.Mean, m.Test.Corrected)
			row = append(row, Amount(metric, difference.Mean), ScoreLimits(metric, difference), PValue(m.Test.CorrectedP), PValue(m.Test.CorrectedHolm))
		case m.Baseline == m:
			row = append(row, "baseline", Missing, Missing, Missing)
		default:
			row = append(row, Missing, Missing, Missing, Missing)
		}
		g.Rows = append(g.Rows, append(row, m.DescribeChoices(s.Spec)))
	}
	return g
}

// tunedFigures show the tuned methods along each parameter that sets the problem, or else side by side.
func tunedFigures(s *Section) (figures []Figure) {
	if s.tuned == nil {
		return nil
	}
	if s.problems == nil {
		return []Figure{tunedSideBySide(s)}
	}
	for _, axis := range s.problems {
		figures = append(figures, tunedAlong(s, s.Axes.Named(axis.Name)))
	}
	return figures
}

func tunedSideBySide(s *Section) Figure {
	ch := &chart.Chart{X: chart.Axis{Label: "method"}, Y: MetricAxis(Words(s.TestedMetric), s.TestedMetric), AllLevels: true}
	shown := s.tuned[:min(len(s.tuned), mostMarks)]
	for _, m := range shown {
		ch.X.Levels = append(ch.X.Levels, s.tunedName(m))
	}
	for i, m := range shown {
		point := Point(float64(i), m.Score())
		point.Config = m.Choices[0].ID
		ch.Add(chart.Series{Style: s.styleOf(m.Params[sweep.MethodParam]).Marks(), Points: []chart.Point{point}})
	}
	return Figure{
		Chart: ch, Name: "tuned", Title: Capital(Words(s.TestedMetric)) + " of the tuned methods", Topic: TopicTuned,
		Caption: "In order of rank." + IntervalsNote(s, "Bars"),
	}
}

// tunedAlong holds the other parameters of the problem at their defaults, or else at their lowest values.
func tunedAlong(s *Section, axis *Axis) Figure {
	others := slices.DeleteFunc(slices.Clone(s.problems), func(a sweep.Axis) bool { return a.Name == axis.Name })
	held := slices.MinFunc(s.tuned, func(a, b *view.Tuned) int { return offDefault(others, a.Params) - offDefault(others, b.Params) })
	var lines []*chart.Series
	byName := map[string]*chart.Series{}
	for _, m := range s.tuned {
		level := axis.levelIn(m.Params)
		if others.Compare(m.Params, held.Params) != 0 || level == notApplicable {
			continue
		}
		name := s.tunedName(m)
		if byName[name] == nil {
			byName[name] = &chart.Series{Label: name, Style: s.styleOf(m.Params[sweep.MethodParam])}
			if name != m.Params[sweep.MethodParam] { // a method may have several lines
				byName[name].Style = chart.Numbered(len(s.Methods) + len(lines))
			}
			lines = append(lines, byName[name])
		}
		point := Point(axis.positionOf(level), m.Score())
		point.Config = m.Choices[0].ID
		byName[name].Points = append(byName[name].Points, point)
	}

	ch := &chart.Chart{X: axis.ChartAxis(), Y: MetricAxis(Words(s.TestedMetric), s.TestedMetric)}
	lines = lines[:min(len(lines), mostMarks)]
	for i, line := range lines {
		line.Shift = 2.5 * FromMiddle(i, len(lines))
		if !axis.Numeric() { // nothing lies between categories
			line.Style = line.Style.Marks()
		}
		ch.Add(*line)
	}
	caption := "Each method is tuned anew at each value." + IntervalsNote(s, "Bars")
	if setting := others.Describe(held.Params); setting != "" {
		caption += " At " + setting + "."
	}
	return Figure{
		Chart: ch, Name: "tuned-by-" + axis.fileWord(), Topic: TopicTuned, Caption: caption,
		Title: Capital(Words(s.TestedMetric)) + " of the tuned methods against " + Words(axis.Name),
	}
}

// offDefault counts the parameters that a configuration has at another value than their default.
func offDefault(axes sweep.Problems, c sweep.Config) (count int) {
	for _, a := range axes {
		if !slices.Contains(a.Default, c[a.Name]) {
			count++
		}
	}
	return count
}
