package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
)

const rankingTitle = "Across data sets"

// A critical-difference figure has room for this many methods.
const mostRanked = 12

// rankings has one for each of the first problems that several data sets share.
func (r *Report) rankings() []view.MeanRanks {
	if len(r.sections) < 2 {
		return nil
	}
	var contests []view.Contest
	for _, s := range r.sections {
		contests = append(contests, view.Contests(s.Spec, s.contenders())...)
	}
	rankings := view.RankAcross(r.Spec, contests)
	return rankings[:min(len(rankings), mostHeadlines)]
}

// atProblem is empty or starts with a space.
func (r *Report) atProblem(ranking view.MeanRanks) string {
	if name := r.Spec.SweptProblems().Describe(ranking.Problem); name != "" {
		return " at " + name
	}
	return ""
}

// rankingFinding says which method ranks best across the data sets, and whether that can be believed.
func (r *Report) rankingFinding(ranking view.MeanRanks) headline {
	first := ranking.Methods[0]
	var best, behind []string
	for _, m := range ranking.Methods {
		if m.Mean == first.Mean {
			best = append(best, m.Name)
		}
		if m.Mean-first.Mean > ranking.CriticalDifference {
			behind = append(behind, m.Name)
		}
	}
	subject := first.Name + " has"
	if len(best) > 1 {
		subject = listedFew(best) + " share"
	}
	text := headline{First: fmt.Sprintf("Across %d data sets%s, %s the best mean rank, %s of %d",
		ranking.Datasets, r.atProblem(ranking), subject, Number(first.Mean), len(ranking.Methods))}
	switch {
	case ranking.P >= significant:
		text.First += fmt.Sprintf(", but Friedman's test cannot tell the ranks apart (p = %s).", PValue(ranking.P))
		return text
	case behind == nil:
		text.Rest = " No two are further apart than the critical difference, " + Number(ranking.CriticalDifference) + "."
	default:
		text.Rest = " More than the critical difference of " + Number(ranking.CriticalDifference) + " behind: " + listedFew(behind) + "."
	}
	text.First += fmt.Sprintf(", and Friedman's test finds that the ranks differ (p = %s).", PValue(ranking.P))
	return text
}

func listedFew(names []string) string {
	const most = 4
	if len(names) > most {
		names = append(names[:most-1:most-1], fmt.Sprintf("%d others", len(names)-most+1))
	}
	return listed(names)
}

func (r *Report) rankingPart(rankings []view.MeanRanks) pagePart {
	part := pagePart{ID: "ranking", Heading: rankingTitle, Link: rankingTitle}
	for _, ranking := range rankings {
		part.addGrid("Mean ranks"+r.atProblem(ranking), r.rankingTable(ranking))
	}
	for _, f := range r.rankingFigures(rankings) {
		part.addFigure(f)
	}
	return part
}

func (r *Report) rankingTable(ranking view.MeanRanks) Grid {
	const most = 100
	entrants := "Each method enters with its first in rank on each data set"
	if r.Spec.Tune != nil {
		entrants = "Each method is tuned on each data set"
	}
	g := Grid{
		Head: []string{"method", "mean rank", "wins"},
		Caption: fmt.Sprintf("%s, and ranked there by its mean %s. Friedman's χ² over %d data sets is %s, with p = %s.",
			entrants, Words(r.Spec.TestedMetric()), ranking.Datasets, Number(ranking.Statistic), PValue(ranking.P)),
	}
	for _, m := range ranking.Methods[:min(len(ranking.Methods), most)] {
		g.Rows = append(g.Rows, []string{m.Name, Number(m.Mean), strconv.Itoa(m.Wins)})
	}
	return g
}

func (r *Report) rankingFigures(rankings []view.MeanRanks) (figures []Figure) {
	for i, ranking := range rankings {
		f := Figure{
			Chart: r.criticalDifferenceChart(ranking),
			Name:  "critical-difference",
			Title: "Critical difference" + r.atProblem(ranking),
			Caption: fmt.Sprintf("Mean ranks over %d data sets. A bar joins methods that Nemenyi's test cannot tell apart at the 5%% level.",
				ranking.Datasets),
		}
		if len(rankings) > 1 {
			f.Name += "-" + strconv.Itoa(i+1)
		}
		if len(ranking.Methods) > mostRanked {
			f.Caption += fmt.Sprintf(" These are the first %d of %d.", mostRanked, len(ranking.Methods))
		}
		figures = append(figures, f)
	}
	return figures
}

// criticalDifferenceChart has a row for each method. Above those stand the bars that join them, and at the top the critical difference.
func (r *Report) criticalDifferenceChart(ranking view.MeanRanks) *chart.Chart {
	methods := ranking.Methods[:min(len(ranking.Methods), mostRanked)]
	groups := undistinguished(methods, ranking.CriticalDifference)
	ch := &chart.Chart{X: chart.Axis{Label: "mean rank (1 is the best)"}}
	for _, m := range slices.Backward(methods) { // levels count from the bottom
		ch.Y.Levels = append(ch.Y.Levels, m.Name)
	}
	// The bars share some rows, which leaves the others room for their labels.
	const barsInRow = 3
	barRows := (len(groups) + barsInRow - 1) / barsInRow
	for range barRows {
		ch.Y.Levels = append(ch.Y.Levels, "")
	}
	if barRows > 0 {
		ch.Y.Levels[len(methods)+barRows/2] = "not told apart"
	}
	ch.Y.Levels = append(ch.Y.Levels, "critical difference")

	line := func(style chart.Style, x1, y1, x2, y2 float64) {
		ch.Add(chart.Series{Style: style, Points: []chart.Point{chart.At(x1, y1), chart.At(x2, y2)}})
	}
	top := float64(len(ch.Y.Levels) - 1)
	line(chart.Plain(chart.Solid), 1, top, 1+ranking.CriticalDifference, top)
	for _, end := range []float64{1, 1 + ranking.CriticalDifference} {
		line(chart.Plain(chart.Solid), end, top-0.15, end, top+0.15)
	}
	for i, group := range groups {
		const overhang = 0.03 // so that a bar between equal ranks can be seen
		y := top - 0.5 - float64(barRows)*(float64(i)+0.5)/float64(len(groups))
		line(chart.Plain(chart.Solid), group[0].Mean-overhang, y, group[len(group)-1].Mean+overhang, y)
	}
	for i, m := range methods {
		y := float64(len(methods) - 1 - i)
		line(chart.Plain(chart.Faint), m.Mean, y, m.Mean, top-0.5)
		style := chart.Numbered(max(0, slices.Index(r.sections[0].Methods, m.Name)))
		ch.Add(chart.Series{Style: style.Marks(), Points: []chart.Point{chart.At(m.Mean, y)}})
		ch.Note(m.Mean, y, " "+Number(m.Mean))
	}
	// The worst rank that there can be ends the axis, and leaves the last label room.
	ch.Reach(1.08 * max(float64(len(methods)), methods[len(methods)-1].Mean))
	return ch
}

// undistinguished returns the longest runs of ranked methods whose ends are within the critical difference.
func undistinguished(methods []view.MeanRank, critical float64) (groups [][]view.MeanRank) {
	reached := 0
	for first := range methods {
		last := first
		for last+1 < len(methods) && methods[last+1].Mean-methods[first].Mean <= critical {
			last++
		}
		if last > first && last > reached {
			groups = append(groups, methods[first:last+1])
			reached = last
		}
	}
	return groups
}
