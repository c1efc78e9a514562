package sweep

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// UnmarshalJSON notes any field that a later release has added, for CheckKnown.
func (s *Spec) UnmarshalJSON(content []byte) error {
	type fields Spec // without this method
	strict := json.NewDecoder(bytes.NewReader(content))
	strict.DisallowUnknownFields()
	err := strict.Decode((*fields)(s))
	if err == nil {
		return nil
	}
	s.unknown = err.Error()
	return json.Unmarshal(content, (*fields)(s))
}

// CheckKnown returns an error if a stored sweep uses anything that this release's study does not
// know. Running it regardless would store a result under an id that stands for something else.
func (s *Spec) CheckKnown(study Study) error {
	if s.unknown != "" {
		return errors.New("a setting (" + s.unknown + ")")
	}
	if err := study.form().checkKnown(s, study); err != nil {
		return err
	}
	if s.Device != CPU && s.Device != CUDA {
		return fmt.Errorf("the device %q", s.Device)
	}
	if s.Search != nil && !slices.Contains(algorithms, s.Search.Algorithm) {
		return fmt.Errorf("the algorithm %q", s.Search.Algorithm)
	}
	if s.Stopping() != nil && !slices.Contains(stoppingRules, s.Search.Stopping.Algorithm) {
		return fmt.Errorf("the stopping rule %q", s.Search.Stopping.Algorithm)
	}
	if s.Explain == nil {
		return nil
	}
	for _, explainer := range s.Explain.Explainers {
		if !slices.Contains(study.Explainers, explainer) {
			return fmt.Errorf("the explainer %q", explainer)
		}
	}
	return nil
}

// checkKnown lets an unknown parameter pass at its default, which gives the results of old.
func (declaredForm) checkKnown(s *Spec, study Study) error {
	if !slices.Contains(study.metricNames(), s.Metric) {
		return fmt.Errorf("the metric %q", s.Metric)
	}
	for _, axis := range s.Axes {
		declared := slices.IndexFunc(study.Params, func(p Param) bool { return p.Name == axis.Name })
		for _, value := range s.Values(axis.Name) {
			if slices.Equal(axis.Default, []string{value}) {
				continue
			}
			if declared < 0 {
				return fmt.Errorf("the parameter %q", axis.Name)
			}
			if _, err := study.Params[declared].canonical(value); err != nil {
				return fmt.Errorf("the value %q of %s", value, axis.Name)
			}
		}
	}
	return nil
}

// checkKnown has nothing to check, since the parameters and the metric are the program's.
func (programForm) checkKnown(*Spec, Study) error { return nil }
