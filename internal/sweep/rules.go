package sweep

import (
	"cmp"
	"errors"
	"slices"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/table"
)

// Rule matches the configurations that meet all its conditions.
type Rule []Condition

func (r Rule) matches(c Config) bool {
	for _, condition := range r {
		if !condition.holds(c) {
			return false
		}
	}
	return true
}

func (when Condition) holds(c Config) bool {
	value, applies := c[when.Param]
	return applies && slices.Contains(when.Values, value)
}

// valuesOf returns those that the rule names of a parameter, or nil.
func (r Rule) valuesOf(name string) []string {
	for _, condition := range r {
		if condition.Param == name {
			return condition.Values
		}
	}
	return nil
}

// swept returns a parameter's values, range or distribution, without the `when` or `values` around them.
func (n *node) swept() *node {
	if n.kind != mapping {
		return n
	}
	bare := *n
	bare.fields = slices.DeleteFunc(slices.Clone(n.fields), func(f field) bool { return f.key.text == "when" })
	if values := bare.get("values"); values != nil && len(bare.fields) == 1 {
		return values
	}
	return &bare
}

// readRules reads `when`, `exclude` and `include`, once all values are known.
func (s *Spec) readRules(root *node) error {
	params := cmp.Or(root.get("params"), &node{})
	var faults []error
	for i := range s.Axes {
		if when := cmp.Or(params.get(s.Axes[i].Name), &node{}).get("when"); when != nil {
			faults = append(faults, s.readWhen(&s.Axes[i], when))
		}
	}
	for _, item := range entries(root.get("exclude")) {
		rule, err := s.readRule(item, s.sweptValues)
		s.Exclude = append(s.Exclude, rule)
		faults = append(faults, err)
	}
	for _, item := range entries(root.get("include")) {
		rule, err := s.readRule(item, func(a Axis, n *node) ([]string, error) { return a.values(asValues(a, n)) })
		s.Include = append(s.Include, rule)
		faults = append(faults, err)
	}
	if err := errors.Join(faults...); err != nil {
		return err
	}
	if err := s.orderAxes(params); err != nil {
		return err
	}
	return s.checkRules(root)
}

// entries returns the items of a list that may be absent or empty.
func entries(n *node) []*node {
	if n == nil || n.kind == null {
		return nil
	}
	return n.each()
}

func (s *Spec) readWhen(a *Axis, when *node) (err error) {
	if s.Command == nil && len(a.Default) != 1 {
		return when.errorf("%s has no one default to take where `when` does not hold; use `exclude` or `include`", a.Name)
	}
	a.Only, err = s.readRule(when, s.sweptValues)
	return err
}

func (s *Spec) readRule(n *node, read func(Axis, *node) ([]string, error)) (rule Rule, err error) {
	if n.kind != mapping || len(n.fields) == 0 {
		return nil, n.errorf("expected parameters with their values, such as {optimizer: sgd}")
	}
	k := keys{}
	for _, a := range s.Axes {
		k[a.Name] = func(_ string, n *node) error {
			values, err := read(a, n)
			rule = append(rule, Condition{a.Name, values})
			return err
		}
	}
	err = k.read(n, "parameter")
	return rule, err
}

// asValues settles what a list means in a rule. It is one value of a parameter that takes lists, and otherwise several.
func asValues(a Axis, n *node) *node {
	n = n.swept()
	takesLists := slices.ContainsFunc(a.Literals, func(literal string) bool { return literal[0] == '[' })
	if takesLists && n.isFlatList() {
		return &node{kind: list, at: n.at, items: []*node{n}}
	}
	return n
}

func (n *node) isFlatList() bool {
	return n.kind == list && !slices.ContainsFunc(n.items, func(item *node) bool { return item.kind == list })
}

// sweptValues reads values that the sweep must have, since any other would be a slip that matches nothing.
func (s *Spec) sweptValues(a Axis, n *node) (matched []string, err error) {
	if a.Distribution != "" && a.Type != table.Int {
		return nil, n.errorf("%s is drawn from a range of real numbers, so no rule can name its values; narrow its `min` and `max`", a.Name)
	}
	named, err := a.values(asValues(a, n))
	swept := s.listed(a.Name)
	for _, value := range named {
		before := len(matched)
		for _, other := range swept {
			if other == value || a.Type == table.Float && value != Null && other != Null && parseFloat(other) == parseFloat(value) {
				matched = append(matched, other)
			}
		}
		switch {
		case len(matched) > before:
		case a.Distribution != "" && a.has(value):
			matched = append(matched, value)
		default:
			return nil, n.errorf("%s never has the value %s; it has %s", a.Name, value, phrase.Some(swept))
		}
	}
	return matched, err
}

// orderAxes moves each axis behind those that it depends on, and otherwise keeps the order.
func (s *Spec) orderAxes(params *node) error {
	var ordered []Axis
	placed := map[string]bool{}
	isReady := func(a Axis) bool {
		return !slices.ContainsFunc(a.conditions(), func(when Condition) bool { return !placed[when.Param] })
	}
	for left := slices.Clone(s.Axes); len(left) > 0; {
		next := slices.IndexFunc(left, isReady)
		if next < 0 {
			return cmp.Or(params.get(left[0].Name), params).errorf("the `when` of %s leads in a circle; a parameter cannot depend on itself", left[0].Name)
		}
		placed[left[next].Name] = true
		ordered = append(ordered, left[next])
		left = slices.Delete(left, next, next+1)
	}
	s.Axes = ordered
	return nil
}

func (s *Spec) checkRules(root *node) error {
	for i, item := range entries(root.get("include")) {
		for _, condition := range s.Include[i] {
			if s.listed(condition.Param) == nil && s.Axis(condition.Param).KindDefaults == nil {
				return item.errorf("the rest of the sweep has no value of %s; give it one under `params`", condition.Param)
			}
		}
		var matched float64
		for _, d := range s.Datasets {
			g := s.On(d.Variant()).pinned(s.Include[i])
			if sampled := g.sampled(); sampled != nil {
				return item.errorf("this configuration needs a value of %s, which is a distribution", sampled.Name)
			}
			matched += g.count()
		}
		if matched == 0 {
			return item.errorf("these parameters never apply together; leave out the one that the others rule out")
		}
	}
	for _, d := range s.Datasets {
		if on := s.On(d.Variant()); s.Exclude != nil && on.base().count()+on.includedCount() == 0 {
			return root.get("exclude").errorf("this leaves no configuration to run on %s", d.Name)
		}
	}
	return nil
}
