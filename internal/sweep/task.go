package sweep

import (
	"fmt"
	"slices"
	"strings"
)

// Task says whether a label is a class or a number. In a declaration, the empty one stands for both.
type Task string

// The tasks.
const (
	Classification Task = "classification"
	Regression     Task = "regression"
)

// Task returns what is learnt on a data set of the variant.
func (v Variant) Task() Task {
	if v.Regression {
		return Regression
	}
	return Classification
}

// covers reports whether something that is declared for the task exists on a data set.
func (t Task) covers(v Variant) bool { return t == "" || t == v.Task() }

// HasTask reports whether any of the data sets has the task, or the task is the empty one.
func (s *Spec) HasTask(task Task) bool {
	return task == "" || len(s.otherThan(task)) < len(s.Datasets)
}

// otherThan names the data sets that have another task.
func (s *Spec) otherThan(task Task) (names []string) {
	for _, d := range s.Datasets {
		if !task.covers(d.Variant()) {
			names = append(names, d.Name)
		}
	}
	return names
}

// tasks lists the values of a data set's `task`, the default first.
func (study Study) tasks() []string {
	if study.Regression {
		return []string{string(Regression)}
	}
	return []string{string(Classification), string(Regression)}
}

func (study Study) taskSetter(d *Dataset) setter {
	return func(key string, n *node) error {
		if study.Regression && n.text == string(Classification) {
			return n.errorf("the study %s predicts numbers, and no classes; leave `task` out, or choose another `study`", study.Name)
		}
		var task string
		err := text(&task, study.tasks()...)(key, n)
		d.Regression = Task(task) == Regression
		return err
	}
}

// checkTask refuses a metric that belongs to another task than some data set's.
func (s *Spec) checkTask(study Study, m Metric, name string) error {
	others := s.otherThan(m.Task)
	if others == nil {
		return nil
	}
	var usable []string
	for _, candidate := range study.Metrics {
		if s.allHave(candidate) {
			usable = append(usable, candidate.Name)
		}
	}
	wayOut := "give that data a sweep of its own"
	if usable != nil {
		wayOut = "choose among " + strings.Join(usable, ", ") + ", or change its `task`"
	}
	return fmt.Errorf("the data set %q has no %s, which is a metric of %s; %s", others[0], name, m.Task, wayOut)
}

// allHave reports whether every data set has the metric.
func (s *Spec) allHave(m Metric) bool {
	return s.lacking(m.Kinds...) == nil && s.otherThan(m.Task) == nil
}

// noteTasks tells of parameters that some data set's task has no use for.
func (s *Spec) noteTasks(root *node) {
	for _, a := range s.Axes {
		idle := s.otherThan(a.Task)
		if params := root.get("params"); params == nil || params.get(a.Name) == nil {
			idle = slices.DeleteFunc(idle, func(name string) bool {
				return s.Datasets[slices.Index(s.DatasetNames(), name)].Params[a.Name] == nil
			})
		}
		if len(idle) > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("%s has no effect on %s: it applies only to %s", a.Name, strings.Join(idle, ", "), a.Task))
		}
	}
}
