package sweep

import (
	"encoding/json"
	"errors"
	"slices"
)

// Variant is what sets a data set's grid apart from the others'.
type Variant struct {
	// Kind is Tabular, or else the generator that draws the data for each trial.
	Kind string `json:"kind,omitempty"`
	// Regression is set if the label is a number.
	Regression bool `json:"regression,omitempty"`
	// Params are its own values, which replace the sweep's. A parameter that another replaces has none.
	Params map[string][]string `json:"params,omitempty"`
}

// Variant returns the data set's variant.
func (d Dataset) Variant() Variant {
	return Variant{Kind: d.Kind(), Regression: d.Regression, Params: d.Params}
}

// Own is equal for variants with the same own values, and empty if there are none.
func (v Variant) Own() string {
	if len(v.Params) == 0 {
		return ""
	}
	text, _ := json.Marshal(v.Params) // it holds only text
	return Digest(string(text))
}

// On returns the sweep as it is on one data set, where a parameter that does not apply has no values.
func (s *Spec) On(v Variant) *Spec {
	on := *s
	on.Axes = slices.Clone(s.Axes)
	for i := range on.Axes {
		a := &on.Axes[i]
		if own, has := v.Params[a.Name]; has {
			a.Values = own
			a.Distribution = ""
		}
		if !covers(a.Kinds, v.Kind) || !a.Task.covers(v) {
			a.Values = nil
		} else if value, has := a.KindDefaults[v.Kind]; has && a.Values == nil {
			a.Values = []string{value}
		}
	}
	return &on
}

// Values returns those that the sweep gives a parameter anywhere: on any data set, in `include`, or as its fallback.
func (s *Spec) Values(name string) []string {
	return distinct(append(s.listed(name), s.Unlisted(name)...), func(value string) string { return value })
}

// Unlisted returns the values that a parameter may have beside those of its axis.
func (s *Spec) Unlisted(name string) (values []string) {
	for _, rule := range s.Include {
		values = append(values, rule.valuesOf(name)...)
	}
	if a := s.Axis(name); a.Only != nil {
		values = append(values, a.Default...)
	}
	return values
}

// listed returns the values under the sweep's `params`, or any data set's.
func (s *Spec) listed(name string) (values []string) {
	shared := s.Axis(name).Values
	for _, d := range s.Datasets {
		own, has := d.Params[name]
		if !has {
			own, shared = shared, nil
		}
		values = append(values, own...)
	}
	return distinct(values, func(value string) string { return value })
}

// readOwn reads a data set's `params`. They take no distribution, so that the sweep's say what a search needs.
func (s *Spec) readOwn(d *Dataset, params *node) error {
	if params.kind == null {
		return nil
	}
	var faults []error
	for _, f := range params.fields {
		switch {
		case isDistribution(f.value):
			faults = append(faults, f.value.errorf("a data set's own %s takes values or a range; a distribution goes under the sweep's `params`", f.key.text))
		case f.value.get("when") != nil:
			faults = append(faults, f.value.errorf("`when` goes under the sweep's `params`, and holds for a data set's own values too"))
		case s.Command != nil && s.Axis(f.key.text).Name == "":
			return f.key.errorf("a data set can only replace values; give %q one under the sweep's `params` too", f.key.text)
		}
	}
	own := Spec{Axes: slices.Clone(s.Axes)}
	if err := errors.Join(append(faults, own.readParams("params", params))...); err != nil {
		return err
	}
	d.Params = map[string][]string{}
	for _, a := range own.Axes {
		if params.get(a.Name) != nil {
			d.Params[a.Name] = a.Values
		} else if a.Replaces != "" && params.get(a.Replaces) != nil {
			d.Params[a.Name] = nil
		}
		if a.Replaces != "" && params.get(a.Name) != nil {
			d.Params[a.Replaces] = nil
		}
	}
	return nil
}
