package views

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// problemAxes returns the swept parameters that set the problem.
func problemAxes(s *report.Section) report.Axes {
	return slices.DeleteFunc(slices.Clone(s.Swept), func(a *report.Axis) bool { return !a.Problem })
}

// problems returns each problem's configurations that have a score, in order of rank.
func problems(s *report.Section) []report.Configs {
	return groupBy(s.Configs.Scored(), problemAxes(s)...)
}

// groupBy parts configurations by their values on some axes, rising. Each group keeps its order.
func groupBy(configs report.Configs, axes ...*report.Axis) (groups []report.Configs) {
	compare := func(a, b *report.Config) int {
		for _, axis := range axes {
			byNumber := cmp.Compare(report.Parse(axis.Value(a)), report.Parse(axis.Value(b)))
			if order := cmp.Or(byNumber, axis.Level(a)-axis.Level(b)); order != 0 {
				return order
			}
		}
		return 0
	}
	for _, c := range slices.SortedStableFunc(slices.Values(configs), compare) {
		last := len(groups) - 1
		if last >= 0 && compare(groups[last][0], c) == 0 {
			groups[last] = append(groups[last], c)
		} else {
			groups = append(groups, report.Configs{c})
		}
	}
	return groups
}

// spread keeps some groups evenly, with both ends.
func spread(groups []report.Configs, most int) (kept []report.Configs) {
	if len(groups) <= most {
		return groups
	}
	for i := range most {
		kept = append(kept, groups[i*(len(groups)-1)/(most-1)])
	}
	return kept
}

// withLeaders is spread, but it first keeps both ends and the groups that hold the most leaders.
func withLeaders(groups []report.Configs, leaders report.Configs, most int) (kept []report.Configs) {
	if len(groups) <= most {
		return groups
	}
	leads := make([]int, len(groups))
	var leading []int
	for i, group := range groups {
		leads[i] = len(group.Where(func(c *report.Config) bool { return slices.Contains(leaders, c) }))
		if leads[i] > 0 {
			leading = append(leading, i)
		}
	}
	slices.SortStableFunc(leading, func(a, b int) int { return leads[b] - leads[a] })

	wanted := append([]int{0, len(groups) - 1}, leading...)
	for i := range most {
		wanted = append(wanted, i*(len(groups)-1)/(most-1))
	}
	chosen := map[int]bool{}
	for _, i := range wanted {
		if len(chosen) < most {
			chosen[i] = true
		}
	}
	for _, i := range slices.Sorted(maps.Keys(chosen)) {
		kept = append(kept, groups[i])
	}
	return kept
}

func shortValue(c *report.Config, axis *report.Axis) string {
	if axis.Numeric() {
		return chart.Number(axis.Position(c), 3)
	}
	return axis.Value(c)
}

// setting names a configuration's values on some axes.
func setting(c *report.Config, axes ...*report.Axis) string {
	var parts []string
	for _, axis := range axes {
		if axis.AppliesTo(c) {
			parts = append(parts, axis.Name+" "+shortValue(c, axis))
		}
	}
	return strings.Join(parts, ", ")
}
