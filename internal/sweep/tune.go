package sweep

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pcsweep/pcsweep/internal/phrase"
)

// Untuned returns what is left of a configuration without the parameters under `tune`.
// The configurations that it is equal for are one method's candidates on one problem.
func (s *Spec) Untuned(c Config) Config {
	untuned := maps.Clone(c)
	for _, name := range s.Tune {
		delete(untuned, name)
	}
	return untuned
}

// TestedMetric returns the metric on which winners are compared. It is on test rows if they were chosen on validation rows.
func (s *Spec) TestedMetric() string {
	if s.Command != nil && s.Tune == nil { // a program need not report both
		return s.Metric
	}
	return cmp.Or(TestTwin(s.Metric), s.Metric)
}

// readTune comes after the metric is known.
func (s *Spec) readTune(study Study, root *node) error {
	n := root.get("tune")
	for _, item := range entries(n) {
		if err := s.addTuned(item); err != nil {
			return err
		}
	}
	if s.Tune == nil {
		return nil
	}
	if s.Search != nil {
		return n.errorf("`tune` gives every method the same candidates, and a search does not; leave out `search`, and list the values under `params`")
	}
	if err := s.checkTuneMetric(study, root); err != nil {
		return err
	}
	s.tuneDependents()
	return s.checkBudgets(n)
}

func (s *Spec) addTuned(item *node) error {
	var name string
	if err := text(&name)("tune", item); err != nil {
		return err
	}
	var known []string
	for _, a := range s.Axes {
		known = append(known, a.Name)
	}
	switch {
	case !slices.Contains(known, name):
		return item.errorf("unknown parameter %q %s", name, phrase.Hint(name, known))
	case name == MethodParam:
		return item.errorf("`tune` compares the methods, so it cannot choose among them; name other parameters, as in `tune: [learning_rate]`")
	case s.Axis(name).Problem:
		return item.errorf("%s sets the problem, so it cannot be tuned; take it out of `tune`, and each of its values gets a comparison", name)
	case len(s.Values(name)) < 2:
		return item.errorf("there is nothing to tune in %s; list two or more values for it under `params`", name)
	case !slices.Contains(s.Tune, name):
		s.Tune = append(s.Tune, name)
	}
	return nil
}

func (s *Spec) checkTuneMetric(study Study, root *node) error {
	const need = "`tune` chooses on validation rows and compares on test rows"
	n := root.get("tune")
	drawn := s.lacking(Tabular)
	switch {
	case TestTwin(s.Metric) != "":
		return nil
	case !study.hasTwins():
		return n.errorf("%s; let the program report two metrics such as validation_loss and test_loss, and name the first as `metric`", need)
	case drawn != nil:
		return n.errorf("%s, and the data set %q is drawn for each trial and has none; leave out `tune`", need, drawn[0])
	case s.Split.Validation == 0:
		return n.errorf("%s, and this sweep has no validation rows; add `split: {validation: 0.2}`", need)
	}
	return cmp.Or(root.get("metric"), n).errorf("%s, so it cannot go by %s; leave `metric` out, or name one that starts with validation_", need, s.Metric)
}

// tuneDependents adds the parameters that apply only at some values of a tuned one, as momentum does for an optimiser.
func (s *Spec) tuneDependents() {
	isTuned := func(c Condition) bool { return slices.Contains(s.Tune, c.Param) }
	for i := range s.Axes {
		a := &s.Axes[i]
		if !a.Problem && !slices.Contains(s.Tune, a.Name) && slices.ContainsFunc(a.conditions(), isTuned) {
			s.Tune = append(s.Tune, a.Name)
		}
	}
}

// checkBudgets wants as many candidates for each method as for the others on the same problem.
func (s *Spec) checkBudgets(n *node) error {
	type budget struct {
		untuned    Config
		candidates int
	}
	checked := map[string]bool{}
	for _, d := range s.Datasets {
		if checked[d.Variant().Own()] {
			continue
		}
		checked[d.Variant().Own()] = true
		on := s.On(d.Variant())
		var budgets []*budget
		byKey := map[string]*budget{}
		for c := range on.Configs() {
			untuned := s.Untuned(c)
			key := s.describe(untuned)
			if byKey[key] == nil {
				byKey[key] = &budget{untuned: untuned}
				budgets = append(budgets, byKey[key])
			}
			byKey[key].candidates++
		}
		for _, rivals := range ByProblem(on.ProblemAxes(), budgets, func(b *budget) Config { return b.untuned }) {
			byCount := func(a, b *budget) int { return a.candidates - b.candidates }
			most := slices.MaxFunc(rivals, byCount)
			least := slices.MinFunc(rivals, byCount)
			if most.candidates != least.candidates {
				return n.errorf("`tune` needs equal budgets, but %s would have %s and %s only %d; tune only parameters that all methods have, with the same number of values",
					on.Describe(most.untuned), phrase.Count(most.candidates, "candidate"), on.Describe(least.untuned), least.candidates)
			}
		}
	}
	return nil
}
