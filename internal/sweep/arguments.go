package sweep

import (
	"errors"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/table"
)

// The placeholders that are no parameter. A parameter of the same name takes the place of each.
const (
	seedPlaceholder = "seed"
	dataPlaceholder = "data"
	allArgs         = "{args}"
)

// braces matches a doubled brace, a placeholder, or a brace that is neither.
var braces = regexp.MustCompile(`\{\{|\}\}|\{[^{}]*\}|[{}]`)

func placeholder(match string) (name string, ok bool) {
	return strings.Trim(match, "{}"), len(match) > 1 && match != "{{" && match != "}}"
}

// placeholders returns the names that a template has.
func placeholders(template string) (names []string) {
	if !strings.Contains(template, "{") {
		return nil
	}
	for _, match := range braces.FindAllString(template, -1) {
		if name, ok := placeholder(match); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func usesPlaceholder(templates []string, name string) bool {
	return slices.ContainsFunc(templates, func(template string) bool { return slices.Contains(placeholders(template), name) })
}

// uses reports whether an argument or a variable has a placeholder.
func (c *Command) uses(name string) bool {
	return usesPlaceholder(c.Args, name) || usesPlaceholder(slices.Collect(maps.Values(c.Env)), name)
}

// Unpassed returns the parameters that vary, and that are in no argument and no variable.
func (s *Spec) Unpassed() (names []string) {
	for _, a := range s.Axes {
		if !s.Command.TakesAll() && len(s.Values(a.Name)) > 1 && !s.Command.uses(a.Name) {
			names = append(names, a.Name)
		}
	}
	return names
}

// VariesEnv reports whether the program's variables differ from trial to trial.
func (c *Command) VariesEnv() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.Env)), func(template string) bool { return placeholders(template) != nil })
}

// isBarePlaceholder reports whether this is {name} without quotes, which YAML reads as a mapping.
func (n *node) isBarePlaceholder() bool { return len(n.fields) == 1 && n.fields[0].value.kind == null }

func (n *node) argument() string {
	if n.isBarePlaceholder() {
		return "{" + n.fields[0].key.text + "}"
	}
	return n.text
}

func (s *Spec) placeholderNames(hasData bool) []string {
	names := []string{seedPlaceholder}
	for _, a := range s.Axes {
		names = append(names, a.Name)
	}
	if hasData {
		names = append(names, dataPlaceholder)
	}
	return names
}

func (s *Spec) readCommand(n *node, hasData bool) error {
	c := s.Command
	c.Position = n.at.String()
	if n.kind != list && (n.kind != scalar || strings.ContainsAny(n.text, " \t\n")) || len(n.each()) == 0 {
		return n.errorf("command runs with no shell, so it is a list of arguments, such as [python, train.py, \"{args}\"]")
	}
	var faults []error
	for i, item := range n.each() {
		arg := item.argument()
		c.Args = append(c.Args, arg)
		switch {
		case item.kind != scalar && !item.isBarePlaceholder():
			faults = append(faults, item.errorf("an argument is a single value, and this is %s; put it in quotes", item.kind))
		case i == 0 && (arg == "" || strings.Contains(arg, " ") && !strings.ContainsAny(arg, `/\`)):
			faults = append(faults, item.errorf("%q is no program's name; separate the arguments with commas, as in [python, train.py]", arg))
		case i > 0 && arg == allArgs:
		default:
			faults = append(faults, checkPlaceholders(item, arg, s.placeholderNames(hasData)))
		}
	}
	return errors.Join(faults...)
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (s *Spec) readEnv(n *node, hasData bool) error {
	if n.kind != mapping {
		return n.errorf("env is a mapping of variables, such as {TOKENIZERS_PARALLELISM: \"false\"}")
	}
	s.Command.Env = map[string]string{}
	var faults []error
	for _, f := range n.fields {
		name := f.key.text
		s.Command.Env[name] = f.value.argument()
		switch {
		case !variableName.MatchString(name):
			faults = append(faults, f.key.errorf("%q cannot name a variable; use letters, digits and _", name))
		case strings.HasPrefix(name, "PCSWEEP_") || name == "CUDA_VISIBLE_DEVICES":
			faults = append(faults, f.key.errorf("pcsweep sets %s for each trial; leave it out", name))
		case f.value.kind != scalar && !f.value.isBarePlaceholder():
			faults = append(faults, f.value.errorf("%s takes a single value, and has %s; put it in quotes", name, f.value.kind))
		default:
			faults = append(faults, checkPlaceholders(f.value, f.value.argument(), s.placeholderNames(hasData)))
		}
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
		case match == allArgs:
			return at.errorf("{args} becomes several arguments, so it stands alone, after the program")
		default:
			return at.errorf("unknown placeholder %q %s; %s", match, phrase.Hint(name, names), literal)
		}
	}
	return nil
}

// filling is what one trial puts into placeholders.
type filling struct {
	*Spec
	params Config
	seed   int64
	data   string
}

func (f filling) value(name string) string {
	switch {
	case f.Axis(name).Name != "":
		return f.params[name]
	case name == seedPlaceholder:
		return strconv.FormatInt(f.seed, 10)
	}
	return f.data
}

// lacks reports whether a template names a parameter that is null, or does not apply.
func (f filling) lacks(template string) bool {
	return slices.ContainsFunc(placeholders(template), func(name string) bool {
		a := f.Axis(name)
		value, applies := f.params[name]
		return a.Name != "" && (!applies || a.IsNull(value))
	})
}

// Arguments returns a trial's arguments. A value is put in once, and never split or read again.
// An option is left out if it has no value, so that the program's default holds.
func (s *Spec) Arguments(params Config, seed int64, data string) (args []string) {
	c := s.Command
	if c.Function != "" {
		return c.Args
	}
	f := filling{s, params, seed, data}
	for i, template := range c.Args {
		switch {
		case template == allArgs && c.Style != "":
			args = append(args, f.all()...)
		case i > 0 && strings.HasPrefix(template, "-") && f.lacks(template):
		case i > 0 && bareOption.MatchString(c.Args[i-1]) && f.lacks(template):
			args = args[:len(args)-1]
		default:
			args = append(args, expand(template, f.value))
		}
	}
	return args
}

var bareOption = regexp.MustCompile(`^--?\pL[^={}]*$`)

// all returns {args}: the parameters that no other placeholder takes.
func (f filling) all() (args []string) {
	c := f.Command
	for _, a := range f.Axes {
		if value, applies := f.params[a.Name]; applies && !c.uses(a.Name) {
			args = append(args, c.option(a.Param, value)...)
		}
	}
	if c.PassSeed {
		args = append(args, c.option(Param{Name: seedPlaceholder, Type: table.Int}, f.value(seedPlaceholder))...)
	}
	return args
}

// Variables returns a trial's `env`, as NAME=VALUE. One that has no value is left out.
func (s *Spec) Variables(params Config, seed int64, data string) (env []string) {
	f := filling{s, params, seed, data}
	for _, name := range slices.Sorted(maps.Keys(s.Command.Env)) {
		if template := s.Command.Env[name]; !f.lacks(template) {
			env = append(env, name+"="+expand(template, f.value))
		}
	}
	return env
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
	if arg == allArgs && s.Command.Style != "" {
		return slices.Values(s.textOptions())
	}
	var g grid
	for _, name := range placeholders(arg) {
		axis := Axis{Param: Param{Name: name}, Values: s.possible(name)}
		if name == seedPlaceholder && axis.Values == nil {
			for _, seed := range slices.Concat(s.Seeds, s.FreshSeeds()) {
				axis.Values = append(axis.Values, strconv.FormatInt(seed, 10))
			}
		}
		if axis.Values == nil {
			return func(func(string) bool) {}
		}
		g.axes = append(g.axes, axis)
	}
	return func(yield func(string) bool) {
		left := MaxTrials
		g.span(0, Config{}, func(c Config) bool {
			left--
			return yield(expand(arg, func(name string) string { return c[name] })) && left > 0
		})
	}
}

// textOptions returns the arguments from {args} that may name a file.
func (s *Spec) textOptions() (args []string) {
	for _, a := range s.Axes {
		if a.Type != table.Text {
			continue
		}
		for _, value := range s.Values(a.Name) {
			args = append(args, s.Command.option(a.Param, value)...)
		}
	}
	return args
}
