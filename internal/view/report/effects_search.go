package report

import (
	"fmt"
	"slices"
)

// searchEffect sets the lowest third of the values that were tried beside the highest,
// since a search leaves no two configurations that differ in one parameter alone.
// It is nil if they all have one value.
func searchEffect(s *Section, axis *Axis) *effect {
	configs := s.Configs.Scored().Where(axis.AppliesTo)
	byTick := make([]Configs, len(axis.Ticks))
	for _, c := range configs {
		byTick[axis.Tick(c)] = append(byTick[axis.Tick(c)], c)
	}
	groups := slices.DeleteFunc(byTick, func(group Configs) bool { return group == nil })
	if len(groups) < 2 {
		return nil
	}
	if !axis.Numeric() {
		return categoryEffect(s, axis, groups)
	}

	third := max(1, len(groups)/3)
	low := slices.Concat(groups[:third]...)
	high := slices.Concat(groups[len(groups)-third:]...)
	opening := fmt.Sprintf("As %s goes from %s to %s", axis.Name, shownRange(axis, low), shownRange(axis, high))
	if third > 1 {
		opening = fmt.Sprintf("As %s goes from its lowest third (%s) to its highest (%s)", axis.Name, shownRange(axis, low), shownRange(axis, high))
	}
	return &effect{from: low, to: high, opening: opening}
}

// shownRange words the values of some configurations, which are in rising order.
func shownRange(axis *Axis, configs Configs) string {
	first := axis.shown(configs[0])
	last := axis.shown(configs[len(configs)-1])
	if first == last {
		return first
	}
	return first + " to " + last
}
