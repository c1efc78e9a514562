package sweep

import (
	"cmp"
	"slices"
)

// Form is the way in which a sweep file describes a study's trials. The parser
// and the schema do what all forms share, and leave the rest to these methods.
type Form interface {
	// addKeys changes the keys that are about to be read.
	addKeys(s *Spec, k keys, root *node) error
	// completeMetric fills in the metric and the goal, once all keys are read.
	completeMetric(s *Spec, study Study, root *node) error
	// furtherMetric returns the column and any usual goal of a metric that is not the first.
	furtherMetric(s *Spec, study Study, name string) (Objective, error)
	// checkKnown returns an error if a stored sweep has a parameter, value or metric of a later release.
	checkKnown(s *Spec, study Study) error
	// canValidate reports whether trials can be scored on validation rows.
	canValidate(study Study) bool

	// fileSchema makes the whole file's schema from that of the shared keys.
	fileSchema(study Study, shared schema) schema
	// paramsSchema allows values and ranges, and any other forms of a number that are given.
	paramsSchema(study Study, others ...schema) schema
}

// UserProgram is the form in which the file names a program, and any parameters and metric.
var UserProgram Form = programForm{}

func (study Study) form() Form {
	if study.Form == nil {
		return declaredForm{}
	}
	return study.Form
}

// declaredForm lets the file choose among the parameters and metrics that the study declares.
type declaredForm struct{}

func (declaredForm) addKeys(_ *Spec, _ keys, root *node) error { return strayCommand(root) }

func (declaredForm) completeMetric(s *Spec, study Study, root *node) error {
	if s.Metric == "" {
		s.Metric = s.defaultMetric(study)
	}
	if s.Metric == "" {
		return root.get("datasets").errorf("the study %s has no metric that all these data sets have; give those of each `task` a sweep of their own", study.Name)
	}
	for _, m := range study.Metrics {
		kinds := m.Kinds
		if name, ok := ValidationTwin(m.Name); ok && name == s.Metric {
			if s.Split.Validation == 0 {
				return root.get("metric").errorf("%s needs validation rows; add `split: {validation: 0.2}`", s.Metric)
			}
			kinds = []string{Tabular}
		} else if m.Name != s.Metric {
			continue
		}
		if names := s.lacking(kinds...); names != nil {
			return root.get("metric").errorf("the data set %q has no %s; leave `metric` out, or give that data a sweep of its own", names[0], s.Metric)
		}
		if err := s.checkTask(study, m, s.Metric); err != nil {
			return root.get("metric").errorf("%v", err)
		}
		s.Goal = cmp.Or(s.Goal, m.Goal)
	}
	return nil
}

// defaultMetric is the first that all the data sets have, on validation rows if they all have those.
// It is "" if they share none.
func (s *Spec) defaultMetric(study Study) string {
	first := slices.IndexFunc(study.Metrics, s.allHave)
	if first < 0 {
		return ""
	}
	metric := study.Metrics[first].Name
	validated, ok := ValidationTwin(metric)
	if ok && s.Split.Validation > 0 && s.lacking(Tabular) == nil {
		return validated
	}
	return metric
}

func (declaredForm) canValidate(study Study) bool { return study.hasTwins() }

func (declaredForm) fileSchema(study Study, shared schema) schema {
	if study.takesNoData() {
		delete(shared, "datasets")
		return object(shared)
	}
	return object(shared, "datasets")
}

func (declaredForm) paramsSchema(study Study, others ...schema) schema {
	properties := schema{}
	for _, p := range study.Params {
		value := p.Schema()
		if len(p.Default) == 1 {
			value = anyOf(value, schema{"type": "null"})
		}
		values := oneOrList(value)
		if p.Numeric() {
			values = numbersSchema(value, others)
		}
		values = orConditional(values)
		values["description"] = p.Help + ". " + p.Usage()
		properties[p.Name] = values
	}
	params := object(properties)
	params["type"] = []string{"object", "null"}
	return params
}

type programForm struct{}

func (programForm) addKeys(s *Spec, k keys, root *node) error {
	return s.commandKeys(k, root)
}

func (programForm) completeMetric(s *Spec, _ Study, root *node) error { return s.completeCommand(root) }

// canValidate leaves it to the program what it does with validation rows.
func (programForm) canValidate(Study) bool { return true }

func (programForm) fileSchema(_ Study, shared schema) schema { return programSchema(shared) }

func (programForm) paramsSchema(_ Study, others ...schema) schema {
	value := anyOf(textSchema(), schema{"type": []string{"null", "array"}})
	return schema{"type": []string{"object", "null"}, "additionalProperties": orConditional(numbersSchema(value, others))}
}
