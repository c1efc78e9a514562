package report

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/view"
)

// These keep the file small enough to open and to send, whatever the sweep.
const (
	mostIllustrated = 12
	mostTableRows   = 12_000
	mostCauses      = 50
)

const leaderboardTitle = "Leaderboard"

// pagePart is what stands under one heading of the page.
type pagePart struct {
	ID, Heading string
	// The table of contents shows Link in a row that starts with Group.
	Group, Link string

	Remarks  []string
	Grids    []pageGrid
	Figures  []pageFigure
	Troubles []Trouble
}

type pageGrid struct {
	Grid
	// Title is "" where the part's heading says it. Label always names the table, for a screen reader.
	Title, Label string
	Filtered     bool
}

type pageFigure struct {
	SVG            template.HTML
	Title, Caption string
	// MinWidth is in pixels, and 0 unless the figure is wider than most.
	MinWidth int
}

// pageParts returns the ranking across data sets, each data set's parts, then the failures, and the timings last.
func (r *Report) pageParts(rankings []view.MeanRanks) []pagePart {
	parts := []pagePart{r.rankingPart(rankings)}
	var timings []pagePart
	for i := range r.sections {
		own, timing := r.sectionParts(i)
		parts = append(parts, own...)
		timings = append(timings, timing)
	}
	parts = append(parts, r.failuresPart())
	parts = append(parts, timings...)
	return slices.DeleteFunc(parts, func(p pagePart) bool {
		return len(p.Remarks)+len(p.Grids)+len(p.Figures)+len(p.Troubles) == 0
	})
}

func (r *Report) sectionParts(index int) (parts []pagePart, timing pagePart) {
	s := r.sections[index]
	var figures, explanations []Figure
	if index < mostIllustrated {
		figures = r.Figures(s)
		explanations = r.explanationFigures(s)
	}
	newPart := func(title string, topics ...Topic) pagePart {
		part := pagePart{ID: partID(title, index), Heading: title, Link: title}
		if len(r.sections) > 1 {
			part.Heading = s.Info.Name + ": " + strings.ToLower(title)
			part.Group = s.Info.Name
		}
		for _, f := range figures {
			if slices.Contains(topics, f.Topic) {
				part.addFigure(f)
			}
		}
		return part
	}

	tuned := newPart(tunedTitle, TopicTuned)
	tuned.addGrid("", tunedTable(s))

	leaderboard := newPart(leaderboardTitle)
	r.fillLeaderboard(&leaderboard, index)

	search := newPart("Search", TopicSearch)
	search.addGrid("Pareto front", frontTable(s))
	search.addGrid("The winner's schedule", scheduleTable(s))

	explained := newPart("Explanations")
	explained.addGrid("", r.content.ExplanationTable(s))
	for _, f := range explanations {
		explained.addFigure(f)
	}

	timing = newPart("Timings", TopicTime)
	timing.addGrid("", r.content.Timings(s))
	if len(r.sections) > 1 {
		timing.Group = "Timings"
		timing.Link = s.Info.Name
	}
	return []pagePart{
		tuned,
		leaderboard,
		newPart("Learning curves", TopicCurves),
		newPart("Parameters", TopicParameters, TopicParallel),
		search,
		newPart("Bias and variance", TopicBiasVariance),
		newPart("Diagnostics", ""),
		explained,
	}, timing
}

func partID(title string, section int) string {
	return fmt.Sprintf("%s-%d", strings.ReplaceAll(strings.ToLower(title), " ", "-"), section+1)
}

func (r *Report) fillLeaderboard(part *pagePart, index int) {
	s := r.sections[index]
	part.Remarks = r.remarks(s)
	if text := credit(s); text != "" {
		part.Remarks = append(part.Remarks, text)
	}
	if index >= mostIllustrated {
		part.Remarks = append(part.Remarks, "To keep this file small, this data set has no figures here; pcsweep report --figures writes them.")
	}
	configs := configTable(s, r.content, mostTableRows/len(r.sections))
	if configs.Rows != nil {
		part.Grids = append(part.Grids, pageGrid{Grid: configs, Label: part.Heading + ", table", Filtered: true})
	}
	part.addGrid("The best in brief", r.content.Overview(s))
	part.addGrid("Since the run before", changeTable(s, r.content))
}

func (r *Report) failuresPart() pagePart {
	part := pagePart{ID: "failures", Heading: "Diverged and failed trials", Link: "Failures", Troubles: r.Troubles()}
	if more := len(part.Troubles) - mostCauses; more > 0 {
		part.Troubles = part.Troubles[:mostCauses]
		part.Remarks = []string{"These are the commonest causes. The trials table has " + phrase.Count(more, "other") + "."}
	}
	return part
}

// addGrid leaves out a table without rows.
func (p *pagePart) addGrid(title string, g Grid) {
	if len(g.Rows) == 0 {
		return
	}
	label := p.Heading + ", table"
	if title != "" {
		label = p.Heading + ", " + title
	}
	p.Grids = append(p.Grids, pageGrid{Grid: g, Title: title, Label: label})
}

func (p *pagePart) addFigure(f Figure) {
	svg := template.HTML(f.Chart.SVG()) // which escapes its text
	p.Figures = append(p.Figures, pageFigure{SVG: svg, Title: f.Title, Caption: f.Caption, MinWidth: f.Chart.LegibleWidth()})
}

func credit(s *Section) string {
	for _, d := range s.Spec.Datasets {
		if d.Name == s.Info.Name {
			return dataset.Credit(d.From)
		}
	}
	return ""
}
