package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
)

const mostMetricsJudged = 4

// addObjectiveKeys lets `metric` and `goal` be lists, whose first items go where single values do.
func (s *Spec) addObjectiveKeys(k keys) {
	firstMetric := k["metric"]
	firstGoal := k["goal"]
	k["metric"] = func(key string, n *node) error {
		if n.kind != list || len(n.items) == 0 {
			return firstMetric(key, n)
		}
		if len(n.items) > mostMetricsJudged {
			return n.errorf("a sweep has at most %d metrics; make the others `constraints`", mostMetricsJudged)
		}
		faults := []error{firstMetric(key, n.items[0])}
		for i, item := range n.items[1:] {
			s.Others = append(s.Others, Objective{})
			faults = append(faults, text(&s.Others[i].Metric)(key, item))
		}
		return errors.Join(faults...)
	}
	k["goal"] = func(key string, n *node) error {
		if n.kind != list || len(n.items) == 0 {
			return firstGoal(key, n)
		}
		return firstGoal(key, n.items[0])
	}
	k["constraints"] = readLast
}

// completeObjectives comes after the first metric is known.
func (s *Spec) completeObjectives(study Study, root *node) error {
	goals := entries(root.get("goal"))
	if goals != nil && len(goals) != 1+len(s.Others) {
		return root.get("goal").errorf("give one goal for each metric, as in `metric: [accuracy, size]` and `goal: [max, min]`")
	}
	var faults []error
	for i := range s.Others {
		if goals != nil {
			faults = append(faults, text((*string)(&s.Others[i].Goal), string(Max), string(Min))("goal", goals[i+1]))
		}
		if err := s.completeObjective(study, i); err != nil {
			faults = append(faults, root.get("metric").items[i+1].errorf("%v", err))
		}
	}
	for _, item := range entries(root.get("constraints")) {
		if err := s.addConstraint(study, item.text); err != nil {
			faults = append(faults, item.errorf("%v", err))
		}
	}
	for _, column := range s.VerdictColumns() {
		if slices.ContainsFunc(s.Axes, func(a Axis) bool { return a.Column() == column }) {
			faults = append(faults, root.get("params").errorf("this sweep's summary has a column %s, so give the parameter another name", column))
		}
	}
	return errors.Join(faults...)
}

func (s *Spec) completeObjective(study Study, i int) error {
	usual, err := study.form().furtherMetric(s, study, s.Others[i].Metric)
	if err != nil {
		return err
	}
	if usual.Metric == s.Metric || slices.ContainsFunc(s.Others[:i], func(o Objective) bool { return o.Metric == usual.Metric }) {
		return fmt.Errorf("the metric %s is named twice", usual.Metric)
	}
	s.Others[i] = Objective{usual.Metric, cmp.Or(s.Others[i].Goal, usual.Goal)}
	if s.Others[i].Goal == "" {
		return fmt.Errorf("it is not clear which end of %s is better; give a goal for each metric, as in `goal: [max, min]`", usual.Metric)
	}
	return nil
}

var constraintForm = regexp.MustCompile(`^\s*([^<>=]*[^<>=\s])\s*(<=|>=|<|>)\s*(\S+)\s*$`)

func (s *Spec) addConstraint(study Study, written string) error {
	parts := constraintForm.FindStringSubmatch(strings.NewReplacer("≤", "<=", "≥", ">=").Replace(written))
	if parts == nil {
		return errors.New(`a constraint is a metric, one of <, <=, > and >=, and a number, as in "latency_ms <= 20"`)
	}
	number := anyNumber
	number.Name = "a constraint's limit"
	limit, err := number.canonical(parts[3])
	if err != nil {
		return err
	}
	found, err := study.form().furtherMetric(s, study, parts[1])
	s.Constraints = append(s.Constraints, Constraint{found.Metric, parts[2], parseFloat(limit)})
	return err
}

// metric returns the declaration of a metric or a cost, or of its twin on test rows.
func (study Study) metric(name string) (Metric, bool) {
	for _, m := range slices.Concat(study.Metrics, study.Costs) {
		if twin, has := ValidationTwin(m.Name); m.Name == name || has && twin == name {
			return m, true
		}
	}
	return Metric{}, false
}

func (declaredForm) furtherMetric(s *Spec, study Study, name string) (Objective, error) {
	m, known := study.metric(name)
	if !known {
		return Objective{}, fmt.Errorf("unknown metric %q %s", name, phrase.Hint(name, study.furtherNames()))
	}
	kinds := m.Kinds
	if m.Name != name {
		kinds = []string{Tabular}
		if s.Split.Validation == 0 {
			return Objective{}, fmt.Errorf("%s needs validation rows; add `split: {validation: 0.2}`", name)
		}
	}
	if names := s.lacking(kinds...); names != nil {
		return Objective{}, fmt.Errorf("the data set %q has no %s", names[0], name)
	}
	return Objective{name, m.Goal}, s.checkTask(study, m, name)
}

func (study Study) furtherNames() []string {
	names := study.metricNames()
	for _, m := range study.Costs {
		names = append(names, m.Name)
	}
	return names
}

func (programForm) furtherMetric(s *Spec, _ Study, name string) (Objective, error) {
	if name == SecondsMetric {
		return Objective{name, Min}, nil
	}
	return Objective{s.MetricColumn(name), goalOf(name)}, s.checkMetric(name)
}
