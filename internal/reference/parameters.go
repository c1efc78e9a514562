package reference

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

const parametersIntroduction = "What each study takes under `params` and as `metric` in a [sweep file](../sweep-file.md). `pcsweep help parameters` prints the parameters too.\n" +
	"Where a default lists several values, all of them are swept. Where a parameter does not apply, it is null and does not multiply the grid.\n" +
	"Configurations are ranked against each other only if they agree on the parameters that set the [problem](../comparisons.md#problems-are-axes)."

func parametersPage(studies []registry.Entry) (string, error) {
	p := newPage("Parameters and metrics")
	p.add(parametersIntroduction)
	for _, s := range studies {
		p.add("## Parameters of " + code(s.Name))
		if s.Params == nil {
			p.add("The parameters are any that the sweep file names, and the metrics are any that [your program](../command.md) reports.")
			continue
		}
		if err := addParameters(p, s.Params); err != nil {
			return "", err
		}
		p.add("## Metrics of " + code(s.Name))
		p.add("The default is the first that all the data sets have. If they all have validation rows, a `test_` metric gives way to its `validation_` twin.")
		p.addTable([]string{"Metric", "Goal", "Applies to", "Meaning"}, metricRows(s.Study))
	}
	return p.String(), nil
}

func addParameters(p *page, params []sweep.Param) error {
	var usual, optional [][]string
	for _, param := range params {
		row, err := parameterRow(param, params)
		if err != nil {
			return err
		}
		if param.Optional {
			optional = append(optional, row)
		} else {
			usual = append(usual, row)
		}
	}
	header := []string{"Parameter", "Type", "Default", "Applies to", "Meaning"}
	p.addTable(header, usual)
	if optional != nil {
		p.add("A sweep has the parameters below, and their columns, only if its file names them.")
		p.addTable(header, optional)
	}
	return nil
}

func parameterRow(p sweep.Param, all []sweep.Param) ([]string, error) {
	if p.Help == "" {
		return nil, fmt.Errorf("the parameter %s has no Help", p.Name)
	}
	value, err := readSchema(p.Schema())
	if err != nil {
		return nil, err
	}
	meaning := p.Help
	if p.Problem {
		meaning += ". It sets the problem"
	}
	return []string{code(p.Name), either(value.forms(nil)), defaultOf(p), appliesTo(condition(p.When, all), p.Kinds, p.Task), meaning}, nil
}

func defaultOf(p sweep.Param) string {
	defaults := codes(p.Default)
	for _, kind := range slices.Sorted(maps.Keys(p.KindDefaults)) {
		defaults = append(defaults, code(p.KindDefaults[kind])+" on "+kindWords(kind))
	}
	return strings.Join(defaults, ", ")
}

// condition names the values that are left out, where those are the fewer by far.
func condition(when *sweep.Condition, all []sweep.Param) string {
	if when == nil {
		return ""
	}
	i := slices.IndexFunc(all, func(p sweep.Param) bool { return p.Name == when.Param })
	others := slices.DeleteFunc(slices.Clone(all[i].Choices), func(value string) bool { return slices.Contains(when.Values, value) })
	if 2*len(others) < len(when.Values) {
		return "any " + when.Param + " but " + either(codes(others))
	}
	return when.Param + " " + either(codes(when.Values))
}

func appliesTo(condition string, kinds []string, task sweep.Task) string {
	var data []string
	for _, kind := range kinds {
		data = append(data, kindWords(kind))
	}
	limits := slices.DeleteFunc([]string{condition, either(data), string(task)}, func(limit string) bool { return limit == "" })
	return cmp.Or(strings.Join(limits, "; "), "all")
}

func kindWords(kind string) string {
	if kind == sweep.Tabular {
		return "files"
	}
	return code(kind) + " data"
}

// metricRows takes each metric's meaning from its column.
func metricRows(s *study.Study) (rows [][]string) {
	add := func(m sweep.Metric, limit string) {
		declared := s.Columns[table.Index(s.Columns, m.Name)]
		for _, c := range study.WithValidation([]table.Column{declared}, withValidation) {
			kinds := m.Kinds
			if c.Name != m.Name && s.Drawn != nil { // drawn data has no validation rows
				kinds = []string{sweep.Tabular}
			}
			rows = append(rows, []string{code(c.Name), code(string(m.Goal)), appliesTo(limit, kinds, m.Task), c.Help})
		}
	}
	for _, m := range s.Metrics {
		add(m, "")
	}
	for _, m := range s.Costs {
		add(m, "`constraints`, and metrics after the first")
	}
	return rows
}
