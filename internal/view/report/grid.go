package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
)

// Grid is a table in the page. Its script sorts by the first number or length of time in a cell.
type Grid struct {
	Head    []string
	Rows    [][]string
	Caption string
}

// Column is a column of the table of configurations.
type Column struct {
	Head string
	Cell func(*Config) string
}

// NumberColumn shows a number of each configuration.
func NumberColumn(head string, value func(*Config) float64) Column {
	return Column{head, func(c *Config) string { return Number(value(c)) }}
}

// TimeColumn shows a length of time of each configuration.
func TimeColumn(head string, seconds func(*Config) float64) Column {
	return Column{head, func(c *Config) string { return Time(seconds(c)) }}
}

// MeanColumn shows a mean that Parts.Means names.
func MeanColumn(head, name string) Column {
	return NumberColumn(head, func(c *Config) float64 { return c.Mean(name) })
}

// configTable lists the highest-ranked configurations.
func configTable(s *Section, content Content, most int) Grid {
	columns := configColumns(s, content)
	g := Grid{Caption: BaselineCaption(s.Spec)}
	for _, column := range columns {
		g.Head = append(g.Head, column.Head)
	}
	for _, c := range slices.Concat(s.byProblem(s.Configs[:min(most, len(s.Configs))])...) {
		var row []string
		for _, column := range columns {
			row = append(row, column.Cell(c))
		}
		g.Rows = append(g.Rows, row)
	}
	if s.Spec.HasProblems() {
		g.Caption += " Ranks count only the configurations with the same " + strings.Join(s.Axes.ProblemNames(), " and ") + "."
	}
	if len(g.Rows) < len(s.Configs) {
		g.Caption += fmt.Sprintf(" These are the first %d of %d configurations; pcsweep results has them all.", len(g.Rows), len(s.Configs))
	}
	return g
}

func configColumns(s *Section, content Content) []Column {
	before, after := content.Columns()
	columns := []Column{{"rank", func(c *Config) string { return strconv.Itoa(c.Rank) }}}
	method := s.Axes.Named(sweep.MethodParam)
	if method != nil && !slices.Contains(s.Swept, method) {
		columns = append(columns, paramColumn(method))
	}
	for _, axis := range s.Swept {
		columns = append(columns, paramColumn(axis))
	}
	columns = append(columns, Column{"seeds", func(c *Config) string { return describeSeeds(c.Seeds) }})
	columns = append(columns, before...)
	for _, metric := range slices.Compact([]string{s.Spec.Metric, s.TestedMetric}) {
		columns = append(columns,
			Column{Words(metric), func(c *Config) string { return Score(metric, c.Mean(metric)) }},
			Column{"95% interval", func(c *Config) string { return ScoreLimits(metric, c.Interval(metric)) }},
		)
	}
	return slices.Concat(columns, differenceColumns(s), after)
}

// differenceColumns name their metric, since they may follow another one.
func differenceColumns(s *Section) []Column {
	metric := s.Spec.Metric
	columns := []Column{
		{Words(metric) + " minus baseline", func(c *Config) string { return Amount(metric, c.Difference.Mean) }},
		{"corrected interval", func(c *Config) string { return ScoreLimits(metric, c.Difference) }},
	}
	onlyPlain := func(c *Config) bool { return math.IsNaN(c.CorrectedP) && !math.IsNaN(c.HolmP) }
	if slices.ContainsFunc(s.Configs, onlyPlain) {
		return append(columns, NumberColumn("plain Holm p", func(c *Config) float64 { return c.HolmP }))
	}
	return append(columns,
		Column{"corrected p", func(c *Config) string { return PValue(c.CorrectedP) }},
		Column{"after Holm", func(c *Config) string { return PValue(c.CorrectedHolmP) }},
	)
}

func paramColumn(axis *Axis) Column {
	return Column{axis.Name, func(c *Config) string {
		if !axis.AppliesTo(c) {
			return Missing
		}
		return axis.Value(c)
	}}
}

func describeSeeds(seeds view.SeedCounts) string {
	others := func(n int, status string) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprintf(" (+%d %s)", n, status)
	}
	return Number(float64(seeds.OK)) + others(seeds.Diverged, "diverged") + others(seeds.Failed, "failed") + others(seeds.Stopped, "stopped")
}

// BaselineCaption says what a configuration is compared with.
func BaselineCaption(spec *sweep.Spec) string {
	if spec.Baseline == "" {
		return "The baseline is the first in rank."
	}
	switch view.BaselineRuleOf(spec) {
	case view.FirstInRank:
		return "The baseline is the first in rank, since " + spec.Baseline + " was not swept."
	case view.BestOfMethod:
		return "The baseline is the best " + spec.Baseline + " that ran to the end, or else the first in rank."
	}
	return "The baseline is " + spec.Baseline + " at the same shared parameters."
}
