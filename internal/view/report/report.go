// Package report turns a run's tables into one HTML file that works offline,
// and into figures for a paper.
//
// A report has a Section for each data set. This package reads what every study
// has, and a study adds the rest through its Parts.
package report

import (
	"context"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// Report is what a run's tables say.
type Report struct {
	Spec *sweep.Spec
	// Hardware counts the trials that are ok on each kind of machine.
	Hardware map[string]int

	run       *repo.Run
	collected protocol.Collected
	reader    *Reader
	content   Content
	sections  []*Section
	troubles  troubleLog
}

// Load reads a report from the tables that parts.Tables names.
func Load(ctx context.Context, tables *view.Tables, parts Parts) (*Report, error) {
	r, err := LoadSelection(ctx, Selection{Source: tables.Source, Tables: tables, Collected: tables.Collected}, parts)
	if err != nil {
		return nil, err
	}
	return r, readPreviousRun(ctx, r.reader)
}

// Selection is some of a run's configurations.
type Selection struct {
	Source    *view.Source
	Tables    view.Scanner
	Collected protocol.Collected
	// Configs has their ids, or is nil for all.
	Configs map[string]bool
	// Interim is set if the table of trials has only the metrics that rank.
	Interim bool
}

// LoadSelection reads a report on some configurations, without a word on the run before.
func LoadSelection(ctx context.Context, selection Selection, parts Parts) (*Report, error) {
	source := selection.Source
	sections, err := newSections(ctx, source, parts)
	if err != nil {
		return nil, err
	}
	r := &Report{
		Spec: source.Run.Spec, Hardware: map[string]int{},
		run: source.Run, collected: selection.Collected, content: Plain{}, sections: sections,
	}
	reader := &Reader{Sections: sections, source: source, tables: selection.Tables, configs: map[string]*Config{}}
	r.reader = reader
	if err := readSummary(ctx, reader, selection.Configs, parts.Means); err != nil {
		return nil, err
	}
	for _, s := range sections {
		if err := s.readWinner(ctx, source); err != nil {
			return nil, err
		}
	}
	if err := readComparisons(ctx, reader); err != nil {
		return nil, err
	}
	if err := r.readTrials(ctx, reader); err != nil {
		return nil, err
	}
	for _, s := range sections {
		s.lacksTested = selection.Interim && s.TestedMetric != s.Spec.Metric
		s.tune()
	}
	if parts.Load != nil {
		r.content, err = parts.Load(ctx, reader)
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

// readSummary gives the sections their configurations.
func readSummary(ctx context.Context, r *Reader, ids map[string]bool, means []string) error {
	err := r.tables.Scan(ctx, view.Summaries.Name, ids, func(row table.Record) {
		s := r.section(row.Text("dataset"))
		if s == nil {
			return
		}
		c := newConfig(s, row)
		c.ReadMeans(row, s.Spec.Metric, s.TestedMetric)
		c.ReadMeans(row, s.Spec.FurtherMetrics()...)
		c.ReadMeans(row, means...)
		s.Configs = append(s.Configs, c)
		r.configs[c.ID] = c
	})
	for _, s := range r.Sections {
		s.selected = ids != nil
		s.arrange()
	}
	return err
}

func readComparisons(ctx context.Context, r *Reader) error {
	return r.Each(ctx, view.Comparisons.Name, func(c *Config, row table.Record) {
		difference := stats.Interval{Mean: row.Number("difference"), Low: row.Number("corrected_ci_low"), High: row.Number("corrected_ci_high")}
		c.Difference = c.boundedDifference(c.Section.Spec.Metric, difference)
		c.CorrectedP = row.Number(c.Section.Spec.FreeColumn("corrected_p"))
		c.CorrectedHolmP = row.Number(c.Section.Spec.FreeColumn("corrected_p_holm"))
		c.HolmP = row.Number("p_holm")
	})
}

func (r *Report) readTrials(ctx context.Context, reader *Reader) error {
	seedIndex := map[any]int{}
	for i, seed := range r.Spec.Seeds {
		seedIndex[seed] = i
	}
	return reader.Each(ctx, view.Trials.Name, func(c *Config, row table.Record) {
		if !IsOK(row) {
			r.troubles.add(c, row)
			return
		}
		s := c.Section
		i := seedIndex[row.Cell("seed")]
		c.Scores[i] = row.Number(s.Spec.Metric)
		c.testedScores[i] = row.Number(s.TestedMetric)
		s.testRows.Add(row.Number("test_rows"))
		s.validationRows.Add(row.Number("validation_rows"))
		if hardware := row.Text("hardware"); hardware != "" {
			r.Hardware[strings.Clone(hardware)]++
		}
	})
}

// Sections returns one for each data set that has been read.
func (r *Report) Sections() []*Section { return r.sections }

// Figures returns a section's figures, but for those of explanations, in the order of their topics.
func (r *Report) Figures(s *Section) []Figure {
	figures := withoutEmpty(slices.Concat(tunedFigures(s), searchFigures(s), frontFigures(s), r.content.Figures(s)))
	if !slices.ContainsFunc(figures, func(f Figure) bool { return f.Chart.IsHeatMap() }) {
		figures = append(figures, mainHeatMap(s)...)
	}
	slices.SortStableFunc(figures, func(a, b Figure) int {
		return slices.Index(topicOrder, a.Topic) - slices.Index(topicOrder, b.Topic)
	})
	return figures
}

func (r *Report) explanationFigures(s *Section) []Figure {
	return withoutEmpty(r.content.ExplanationFigures(s))
}

func withoutEmpty(figures []Figure) []Figure {
	return slices.DeleteFunc(figures, func(f Figure) bool { return f.Chart.Empty() })
}
