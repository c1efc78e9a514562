package reference

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
)

// The names that stand for those which a user's program chooses.
const (
	anyParam  = "PARAM"
	anyMetric = "METRIC"
	anyText   = "TEXT"
)

var withValidation = sweep.Split{Validation: 0.2}

// allColumns returns every column that a study's table has in some sweep. A table's columns follow
// from the sweep, so it is asked about the widest one, once with each metric to rank by.
func allColumns(s registry.Entry, t view.Table) (all []table.Column) {
	reported := view.Reported{Texts: []string{anyText}}
	for _, c := range s.Texts {
		reported.Texts = append(reported.Texts, c.Name)
	}
	for _, metric := range rankingMetrics(s) {
		spec := widestSweep(s, metric)
		scope := &view.Scope{Spec: spec, Layout: s.Tables.Layout(s.Study, spec, reported)}
		all = merge(all, t.Columns(scope))
	}
	return all
}

func rankingMetrics(s registry.Entry) (names []string) {
	if s.Form == sweep.UserProgram {
		return []string{anyMetric}
	}
	for _, m := range s.Metrics {
		names = append(names, m.Name)
		if twin, has := sweep.ValidationTwin(m.Name); has {
			names = append(names, twin)
		}
	}
	return names
}

// widestSweep has all that adds a column. It could not run, since no real sweep may combine all of that.
func widestSweep(s registry.Entry, metric string) *sweep.Spec {
	spec := &sweep.Spec{
		Metric:      metric,
		Split:       withValidation,
		Reduce:      sweep.BestEpoch,
		Others:      []sweep.Objective{{Metric: metric}},
		Constraints: []sweep.Constraint{{Metric: metric}},
		Datasets:    []sweep.Dataset{{Regression: true}},
	}
	if !s.Regression {
		spec.Datasets = append(spec.Datasets, sweep.Dataset{})
	}
	for _, generator := range s.Drawn {
		spec.Datasets = append(spec.Datasets, sweep.Dataset{Generate: generator, Drawn: true})
	}

	params := s.Params
	costs := s.Costs
	if s.Form == sweep.UserProgram {
		params = []sweep.Param{{Name: anyParam}}
		costs = []sweep.Metric{{Name: sweep.SecondsMetric}}
	}
	for _, p := range params {
		// The table ranking has a column only for a parameter with several values.
		spec.Axes = append(spec.Axes, sweep.Axis{Param: p, Values: []string{"1", "2"}})
	}
	for _, cost := range costs {
		spec.Constraints = append(spec.Constraints, sweep.Constraint{Metric: cost.Name})
	}
	return spec
}

// merge puts each column that is new before the next one that is not, which keeps the table's order.
func merge(all, columns []table.Column) []table.Column {
	var added []table.Column
	for _, c := range columns {
		at := table.Index(all, c.Name)
		if at < 0 {
			added = append(added, c)
			continue
		}
		all = slices.Insert(all, at, added...)
		added = nil
	}
	return append(all, added...)
}
