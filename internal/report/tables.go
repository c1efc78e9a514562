package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// grid is a table in the page. Its script sorts by the first number in a cell.
type grid struct {
	Head    []string
	Rows    [][]string
	Caption string
}

func seeds(c *config) string {
	text := number(c.summary["seeds_ok"])
	for _, fate := range []string{"diverged", "failed", "stopped"} {
		if n := c.summary["seeds_"+fate]; n > 0 {
			text += fmt.Sprintf(" (+%.0f %s)", n, fate)
		}
	}
	return text
}

// column is one that a study adds to the table of configurations.
type column struct {
	head  string
	value func(*config) float64
}

func meanColumn(head, name string) column {
	return column{head, func(c *config) float64 { return c.interval(name).Mean }}
}

func appendCells(row []string, columns []column, c *config) []string {
	for _, column := range columns {
		row = append(row, number(column.value(c)))
	}
	return row
}

// problemNames returns the swept parameters that set the problem.
func (s *section) problemNames() (names []string) {
	for _, a := range s.spec.Axes {
		if a.Problem && len(a.Values) > 1 {
			names = append(names, a.Name)
		}
	}
	return names
}

// configTable lists the highest-ranked configurations.
func (s *section) configTable(most int) grid {
	axes := s.swept()
	if method := s.place(sweep.MethodParam); method >= 0 && !slices.Contains(axes, method) {
		axes = slices.Insert(axes, 0, method)
	}
	metrics := slices.Compact([]string{s.spec.Metric, testedMetric(s.spec)})
	g := grid{Head: []string{"rank"}}
	for _, axis := range axes {
		g.Head = append(g.Head, s.spec.Axes[axis].Name)
	}
	g.Head = append(g.Head, "seeds")
	for _, column := range s.parts.before {
		g.Head = append(g.Head, column.head)
	}
	for _, metric := range metrics {
		g.Head = append(g.Head, words(metric), "95% interval")
	}
	g.Head = append(g.Head, "minus baseline", "corrected interval", "Holm p")
	for _, column := range s.parts.after {
		g.Head = append(g.Head, column.head)
	}

	for _, c := range s.configs[:min(most, len(s.configs))] {
		row := []string{strconv.Itoa(c.rank)}
		for _, axis := range axes {
			if row = append(row, s.param(c, axis)); c.levels[axis] < 0 {
				row[len(row)-1] = "–"
			}
		}
		row = append(row, seeds(c))
		row = appendCells(row, s.parts.before, c)
		for _, metric := range metrics {
			score := c.interval(metric)
			row = append(row, precise(score.Mean), between(score))
		}
		row = append(row, number(value(c.comparison, "difference")),
			span(value(c.comparison, "corrected_ci_low"), value(c.comparison, "corrected_ci_high")), number(value(c.comparison, "p_holm")))
		g.Rows = append(g.Rows, appendCells(row, s.parts.after, c))
	}

	g.Caption = "The baseline is " + s.spec.Baseline + " at the same shared parameters."
	switch {
	case s.spec.Baseline == "":
		g.Caption = "The baseline is the first in rank."
	case !slices.Contains(s.spec.Axis(sweep.MethodParam).Values, s.spec.Baseline):
		g.Caption = "The baseline is the first in rank, since " + s.spec.Baseline + " was not swept."
	case s.spec.Scattered():
		g.Caption = "The baseline is the best " + s.spec.Baseline + " that ran to the end, or else the first in rank."
	}
	if s.spec.HasProblems() {
		g.Caption += " Ranks count only the configurations with the same " + strings.Join(s.problemNames(), " and ") + "."
	}
	if len(g.Rows) < len(s.configs) {
		g.Caption += fmt.Sprintf(" These are the first %d of %d configurations; pcsweep results has them all.", len(g.Rows), len(s.configs))
	}
	return g
}
