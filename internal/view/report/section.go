package report

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
)

// Section holds what the tables say of one data set.
type Section struct {
	// Spec is the sweep as it is on this data set.
	Spec *sweep.Spec
	Info *dataset.Info
	// TestedMetric is the metric that findings quote: on test rows, if the sweep ranks on validation rows.
	TestedMetric string
	// lacksTested is set if only its means are known, and not its value at each seed.
	lacksTested bool
	// MetricLabel labels an axis that shows the sweep's metric.
	MetricLabel string

	// Axes has every parameter, and Swept those that have several values and apply to some configuration.
	Axes, Swept Axes
	// Methods lists all that the study has, which fixes their colours. A study without methods has the one method "".
	Methods []string
	// Configs is in order of rank. Leaders has each method's best on one problem, in the order of Methods.
	Configs, Leaders Configs

	// problems is nil if all configurations face the same one.
	problems sweep.Problems
	// tuned has the methods of a sweep with `tune`, by problem and rank.
	tuned []*view.Tuned
	// selected is set if Configs are only those that were asked for.
	selected bool
	// candidates are those of the trace that figures show.
	candidates []candidate

	trace    *sweep.Trace  // nil without a search
	fresh    *view.Fresh   // nil unless the search has confirmed its winner
	schedule []sweep.Phase // the winner's, under pbt
	previous *previousRun  // nil in a sweep's first run
	// These count the rows that the trials have kept from training.
	testRows, validationRows view.Mean
}

// newSections returns a section for each data set that has been read, as yet without configurations.
func newSections(ctx context.Context, source *view.Source, parts Parts) (sections []*Section, err error) {
	spec := source.Run.Spec
	label := Words
	if parts.AxisLabel != nil {
		label = parts.AxisLabel
	}
	for i := range spec.Datasets {
		info, err := source.Info(ctx, i)
		if err != nil {
			return nil, err
		}
		if info == nil {
			continue
		}
		s := &Section{
			Spec:         spec.On(info.Data.Variant),
			Info:         info,
			TestedMetric: spec.TestedMetric(),
			MetricLabel:  label(spec.Metric),
			Methods:      methodsOf(source.Study, spec),
		}
		if spec.Search != nil {
			s.trace, err = source.Trace(ctx, info)
			if err != nil {
				return nil, err
			}
			addDrawnValues(s.Spec.Axes, s.trace)
		}
		addUnlistedValues(s.Spec)
		s.problems = s.Spec.ProblemAxes()
		s.Axes = newAxes(s.Spec.Axes, source.Study.Params)
		sections = append(sections, s)
	}
	return sections, nil
}

// addUnlistedValues gives each axis the values that it has only through `include` or `when`.
func addUnlistedValues(spec *sweep.Spec) {
	for i := range spec.Axes {
		axis := &spec.Axes[i]
		for _, value := range spec.Unlisted(axis.Name) {
			if axis.Values != nil && !slices.Contains(axis.Values, value) {
				axis.Values = append(slices.Clone(axis.Values), value)
			}
		}
	}
}

func methodsOf(s *study.Study, spec *sweep.Spec) []string {
	for _, p := range s.Params {
		if p.Name == sweep.MethodParam && p.Choices != nil {
			return p.Choices
		}
	}
	if swept := spec.Values(sweep.MethodParam); swept != nil {
		return swept
	}
	return []string{""}
}

// arrange fills in what follows from the configurations, once all have been read.
func (s *Section) arrange() {
	for _, axis := range s.Axes {
		if axis.varies() && slices.ContainsFunc(s.Configs, axis.AppliesTo) {
			s.Swept = append(s.Swept, axis)
		}
	}
	s.candidates = matchCandidates(s)
	s.Configs = slices.Concat(s.byProblem(s.Configs)...) // so that equal ranks follow their problems
	slices.SortStableFunc(s.Configs, func(a, b *Config) int { return a.Rank - b.Rank })
	s.Leaders = s.BestOfEachMethod(s.onShownProblem())
}

// BestOfEachMethod returns each method's first configuration that has a score, in the order of Methods.
func (s *Section) BestOfEachMethod(ranked Configs) (leaders Configs) {
	for _, method := range s.Methods {
		i := slices.IndexFunc(ranked, func(c *Config) bool { return c.Method == method && c.hasScore() })
		if i >= 0 {
			leaders = append(leaders, ranked[i])
		}
	}
	return leaders
}

// rowRatio chooses the paired test of a metric, as it does in the tables.
func (s *Section) rowRatio(metric string) float64 {
	held := view.HeldOut{Test: s.testRows.Value()}
	if s.validationRows.Count > 0 {
		held.Validation = s.validationRows.Value()
	}
	return view.RowRatio(s.Spec.Split, s.Info, metric, held)
}

// styleOf returns a method's, which is the same in every figure.
func (s *Section) styleOf(method string) chart.Style {
	return chart.Numbered(slices.Index(s.Methods, method))
}

// MetricAxis is an axis for the sweep's metric.
func (s *Section) MetricAxis() chart.Axis { return MetricAxis(s.MetricLabel, s.Spec.Metric) }

// shownName is "" for the placeholder of a sweep that has no data.
func (s *Section) shownName() string { return view.ShownName(s.Spec, s.Info.Name) }
