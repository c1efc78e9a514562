package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Tabular is the kind of all data that is a table. The other kinds are the
// generators that draw data for each trial.
const Tabular = ""

// Kind returns the data set's kind.
func (d Dataset) Kind() string {
	if d.Drawn {
		return d.Generate
	}
	return Tabular
}

func covers(kinds []string, kind string) bool { return kinds == nil || slices.Contains(kinds, kind) }

func kindWords(kinds []string) string {
	var words []string
	for _, kind := range kinds {
		words = append(words, cmp.Or(kind, "real"))
	}
	return strings.Join(words, " and ")
}

// Problem is equal for the configurations that may be ranked against each other.
func (s *Spec) Problem(c Config) string {
	var values []string
	for _, a := range s.Axes {
		if a.Problem {
			values = append(values, c[a.Name])
		}
	}
	return strings.Join(values, " ")
}

// SweepsProblems reports whether any data set's configurations differ in their problem, so that none is best overall.
func (s *Spec) SweepsProblems() bool {
	return slices.ContainsFunc(s.Datasets, func(d Dataset) bool { return s.On(d.Variant()).HasProblems() })
}

// HasProblems is SweepsProblems for the sweep On one data set.
func (s *Spec) HasProblems() bool {
	return s.ProblemAxes() != nil
}

// lacking names the data sets that are of none of the kinds.
func (s *Spec) lacking(kinds ...string) (names []string) {
	for _, d := range s.Datasets {
		if !covers(kinds, d.Kind()) {
			names = append(names, d.Name)
		}
	}
	return names
}

// noteKinds tells of keys that some data set has no use for.
func (s *Spec) noteKinds(root *node) {
	note := func(key string, idle []string, data string) {
		if len(idle) == len(s.Datasets) {
			s.Notes = append(s.Notes, fmt.Sprintf("%s has no effect: it applies only to %s data", key, data))
		} else if idle != nil {
			s.Notes = append(s.Notes, fmt.Sprintf("%s has no effect on %s: it applies only to %s data", key, strings.Join(idle, ", "), data))
		}
	}
	for _, a := range s.Axes {
		if cmp.Or(root.get("params"), &node{}).get(a.Name) != nil {
			note(a.Name, s.lacking(a.Kinds...), kindWords(a.Kinds))
			continue
		}
		for _, d := range s.Datasets {
			if d.Params[a.Name] != nil && !covers(a.Kinds, d.Kind()) {
				note(a.Name, []string{d.Name}, kindWords(a.Kinds))
			}
		}
	}
	if root.get("split") != nil {
		note("split", s.lacking(Tabular), "real")
	}
}

// checkConfigs lets the study refuse a configuration.
func (s *Spec) checkConfigs(study Study, root *node) error {
	checked := map[string]bool{}
	for _, d := range s.Datasets {
		variant := d.Kind() + string(d.Variant().Task()) + d.Variant().Own()
		if study.Check == nil || checked[variant] {
			continue
		}
		checked[variant] = true
		on := s.On(d.Variant())
		for i, a := range on.Axes { // a search may sample a grid too large to walk, so its corners stand for it
			if s.Search != nil && s.Search.Configurations > 0 && a.Numeric() && len(a.Values) > 2 {
				values := SortedNumbers(a.Values)
				on.Axes[i].Values = []string{values[0], values[len(values)-1]}
			}
		}
		for c := range on.Configs() {
			if err := study.Check(d.Kind(), c); err != nil {
				return cmp.Or(root.get("params"), root).errorf("%s: %v", d.Name, err)
			}
		}
	}
	return nil
}

// CheckDevice refuses a device that the study cannot use.
func (study Study) CheckDevice(device string) error {
	if study.CPUOnly && device == CUDA {
		return fmt.Errorf("the study %s runs only on the processor; leave the device out, or make it cpu", study.Name)
	}
	return nil
}
