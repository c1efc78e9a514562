package sweep

import (
	"errors"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/spelling"
)

// The placeholders that are no parameter. A parameter named data takes that one's place.
const (
	seedPlaceholder = "seed"
	dataPlaceholder = "data"
)

// braces matches a doubled brace, a placeholder, or a brace that is neither.
var braces = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}|[{}]`)

func placeholder(match string) (name string, ok bool) {
	return strings.Trim(match, "{}"), len(match) > 1 && match != "{{" && match != "}}"
}

func (s *Spec) readCommand(n *node, hasData bool) error {
	c := s.Command
	if c.Position = n.at.String(); n.kind != list && (n.kind != scalar || strings.ContainsAny(n.text, " \t\n")) || len(n.each()) == 0 {
		return n.errorf("command runs with no shell, so it is a list of arguments, such as [python, train.py, --lr, \"{learning_rate}\"]")
	}
	names := []string{seedPlaceholder}
	for _, a := range s.Axes {
		names = append(names, a.Name)
	}
	if hasData {
		names = append(names, dataPlaceholder)
	}
	var faults []error
	for i, item := range n.each() {
		arg := item.text
		switch {
		case len(item.fields) == 1 && item.fields[0].value.kind == null: // {name} without quotes
			arg = "{" + item.fields[0].key.text + "}"
		case item.kind != scalar:
			faults = append(faults, item.errorf("an argument is a single value, and this is %s; put it in quotes", item.kind))
		case i == 0 && (arg == "" || strings.Contains(arg, " ") && !strings.ContainsAny(arg, `/\`)):
			faults = append(faults, item.errorf("%q is no program's name; separate the arguments with commas, as in [python, train.py]", arg))
		}
		c.Args, faults = append(c.Args, arg), append(faults, checkPlaceholders(item, arg, names))
	}
	return errors.Join(faults...)
}

func checkPlaceholders(at *node, arg string, names []string) error {
	const literal = "for a brace itself, write {{ or }}"
	for _, match := range braces.FindAllString(arg, -1) {
		switch name, ok := placeholder(match); {
		case len(match) == 1:
			return at.errorf("this argument has a lone %s; %s", match, literal)
		case !ok || slices.Contains(names, name):
		case name == dataPlaceholder:
			return at.errorf("{data} is the path of a data set, and the sweep has no `datasets`")
		default:
			return at.errorf("unknown placeholder %q %s; %s", match, spelling.Hint(name, names), literal)
		}
	}
	return nil
}

// Expand returns a trial's arguments. A value is put in once, and never split or read again.
func (c *Command) Expand(params Config, seed int64, data string) []string {
	args := make([]string, len(c.Args))
	for i, arg := range c.Args {
		args[i] = expand(arg, func(name string) string {
			if value, given := params[name]; given {
				return value
			} else if name == seedPlaceholder {
				return strconv.FormatInt(seed, 10)
			}
			return data
		})
	}
	return args
}

func expand(arg string, value func(name string) string) string {
	if !strings.ContainsAny(arg, "{}") {
		return arg
	}
	return braces.ReplaceAllStringFunc(arg, func(match string) string {
		if name, ok := placeholder(match); ok {
			return value(name)
		}
		return match[:1]
	})
}

// Spellings yields what the command's i-th argument can become with the possible
// values of its placeholders, up to as many as a sweep may have trials.
func (s *Spec) Spellings(i int) iter.Seq[string] {
	arg := s.Command.Args[i]
	var axes []Axis
	for _, match := range braces.FindAllString(arg, -1) {
		name, ok := placeholder(match)
		if !ok || slices.ContainsFunc(axes, func(a Axis) bool { return a.Name == name }) {
			continue
		}
		axis := Axis{Param: Param{Name: name}, Values: s.possible(name)}
		if name == seedPlaceholder {
			for _, seed := range s.Seeds {
				axis.Values = append(axis.Values, strconv.FormatInt(seed, 10))
			}
		}
		if axes = append(axes, axis); axis.Values == nil {
			return func(func(string) bool) {}
		}
	}
	return func(yield func(string) bool) {
		left := MaxTrials
		span(axes, Config{}, func(c Config) bool {
			left--
			return yield(expand(arg, func(name string) string { return c[name] })) && left > 0
		})
	}
}
