package sweep

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/table"
)

// Vocabulary is what a sweep file may name.
type Vocabulary struct {
	Studies   []Study // the first is the default
	Catalogue []string
	// The values of the data set keys format, delimiter and decimal.
	Formats, Delimiters, Decimals []string
	Generators                    map[string][]Param // each generator's integer settings
}

// Study is the part of a study that the sweep file sees.
type Study struct {
	Name string
	// Numerics is part of every trial's id. Raise it when results change.
	Numerics int
	Params   []Param
	// Metrics are the columns that can rank, and the default is the first that all the
	// data sets have. One whose name starts with test_ has a twin for validation rows.
	Metrics []Metric
	// Costs are columns that can be constrained, or be a metric after the first.
	Costs []Metric
	// Length is the parameter that says only how long a trial goes on, if there is one.
	Length string
	// Baseline is the method that the others are compared with by default.
	Baseline string
	// Explainers are the ways in which its models can be explained, the default first.
	Explainers []string

	// Drawn names the generators that draw data for each trial, and so give no table.
	// With NoData alone, the study takes no data sets.
	Drawn []string
	// Regression is set if every table's label is a number and not a class.
	Regression bool
	// NoModels is set if a trial leaves no model to keep.
	NoModels bool
	// CPUOnly is set if trials cannot run on a GPU.
	CPUOnly bool
	// Form, if set, replaces the usual sweep file, which chooses among Params and Metrics.
	Form Form
	// Check, if set, refuses a configuration whose values do not go together on a kind of data.
	Check func(kind string, c Config) error
	// Complete, if set, fills in and checks what depends on the whole sweep.
	Complete func(*Spec) error
	// CheckGPU, if set, refuses a sweep with anything that a GPU cannot train.
	CheckGPU func(*Spec) error
}

// MethodParam is the parameter whose values a baseline names.
const MethodParam = "method"

// Metric is a result column that configurations can be ranked by.
type Metric struct {
	Name string
	Goal Goal
	// Kinds, if set, are the kinds of data that have it.
	Kinds []string
	// Task, if set, is the only one that has it.
	Task Task
	// AtEnd is set if it has no value for each epoch.
	AtEnd bool
}

// ValidationTwin returns the validation column that mirrors a test column.
func ValidationTwin(column string) (string, bool) {
	rest, ok := strings.CutPrefix(column, "test_")
	return "validation_" + rest, ok
}

// Param declares a parameter. Validation, defaults, identity, help and result
// columns all derive from it. Values are held as canonical text, so that equal
// numbers are equal however they were written.
type Param struct {
	Name string     `json:"name"`
	Type table.Type `json:"type"`
	// Default lists the values swept when the file gives none. A single
	// default is left out of trial ids, and so must never change.
	Default []string   `json:"default,omitempty"`
	When    *Condition `json:"when,omitempty"`
	// Kinds, if set, are the kinds of data that it applies to. On some of them,
	// KindDefaults gives the value of a parameter that has no other.
	Kinds        []string          `json:"kinds,omitempty"`
	KindDefaults map[string]string `json:"kind_defaults,omitempty"`
	// Task, if set, is the only one that it applies to.
	Task Task `json:"task,omitempty"`
	// Implied, if set, is left out of ids as a single Default is.
	Implied *Implied `json:"implied,omitempty"`
	// Problem marks a parameter that sets the problem and not the way to solve it.
	// Configurations are ranked only among those with the same problem.
	Problem bool `json:"problem,omitempty"`
	// Searchable lets a search choose among a Problem's values, with a warning, since the first release did.
	Searchable bool `json:"-"`
	// CappedAs is set if the rank of the training rows caps the value. It names the result's column that has what the value came to.
	CappedAs string `json:"capped_as,omitempty"`
	// These are for a program's parameters. Literals are the values that are not of
	// its Type, such as null and lists. Their canonical text is JSON.
	Spelling Spelling `json:"spelling,omitempty"`
	Literals []string `json:"literals,omitempty"`

	Help string `json:"-"`
	// Label stands on a figure's axis in place of the name, to give a unit.
	Label   string   `json:"-"`
	Choices []string `json:"-"`
	// Numbers lie in [Min, Max], without the ends that are open.
	Min, Max         float64 `json:"-"`
	OpenMin, OpenMax bool    `json:"-"`
	// Delay is set if the value is a number of epochs, before which it has no effect.
	Delay bool `json:"-"`
	// Schedulable is set if the value may change between two epochs.
	Schedulable bool `json:"-"`
	// OnGPU is set if the study's GPU code honours an Optional parameter. A sweep that sets any other cannot use a GPU.
	OnGPU bool `json:"-"`
	// Optional is set if a sweep has the parameter, and its column, only when the file names it.
	Optional bool `json:"-"`
	// Replaces names a parameter that this one stands in for when it is given.
	Replaces string `json:"-"`
}

// Implied is a value that ids leave out, although it is not the default on every kind of data.
type Implied struct {
	Value string `json:"value"`
	// With, if set, limits that to the configurations that have this other parameter.
	With string `json:"with,omitempty"`
}

// unnamed reports whether ids leave out the parameter's value in c.
func (p *Param) unnamed(c Config) bool {
	if p.Implied != nil {
		return c[p.Name] == p.Implied.Value && (p.Implied.With == "" || c[p.Implied.With] != "")
	}
	return slices.Equal(p.Default, []string{c[p.Name]})
}

// Numeric reports whether the values are numbers.
func (p Param) Numeric() bool { return p.Type == table.Int || p.Type == table.Float }

// Condition limits a parameter to some values of an earlier one.
type Condition struct {
	Param  string   `json:"param"`
	Values []string `json:"values"`
}

var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)

// canonical checks a value as the user wrote it, and returns its one spelling.
func (p Param) canonical(text string) (string, error) {
	switch p.Type {
	case table.Int, table.Float:
		if !decimal.MatchString(text) {
			return "", fmt.Errorf("%s: %q is not a number%s", p.Name, text, numberHint(text))
		}
		x, _ := strconv.ParseFloat(text, 64) // an overflow fails the bounds
		return p.number(x)
	case table.Bool:
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			return "true", nil
		case "false", "no", "off":
			return "false", nil
		}
		return "", fmt.Errorf("%s: %q is neither true nor false", p.Name, text)
	}
	switch {
	case p.Choices == nil || slices.Contains(p.Choices, text):
		return text, nil
	case strings.Contains(text, ","):
		return "", fmt.Errorf("unknown %s %q %s; write a list in brackets: [%[2]s]", p.Name, text, phrase.Hint("", p.Choices))
	}
	return "", fmt.Errorf("unknown %s %q %s", p.Name, text, phrase.Hint(text, p.Choices))
}

// foreignRange matches a range as other languages write it: 1-10, 1..10, 1:10 or range(1, 10).
var foreignRange = regexp.MustCompile(`\d ?(-|\.\.|:|to) ?\d|range\(|space\(`)

func numberHint(text string) string {
	switch {
	case foreignRange.MatchString(text):
		return "; write a range as {from: 1, to: 10}"
	case strings.Contains(text, ","):
		return "; write decimals with a point, and lists in brackets: [0.9, 0.95]"
	}
	return "; write it in digits, with no unit"
}

func (p Param) number(x float64) (string, error) {
	tooLow := x < p.Min || p.OpenMin && x == p.Min
	tooHigh := x > p.Max || p.OpenMax && x == p.Max
	notWhole := p.Type == table.Int && x != math.Trunc(x)
	if tooLow || tooHigh || notWhole {
		return "", fmt.Errorf("%s must be %s, not %s", p.Name, p.domain(), plain(x))
	}
	if p.Type == table.Int {
		return strconv.FormatInt(int64(x), 10), nil
	}
	return formatFloat(x), nil
}

// formatFloat is part of every trial's id.
func formatFloat(x float64) string {
	if x == 0 { // also -0
		return "0"
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

func plain(x float64) string { return strconv.FormatFloat(x, 'g', 16, 64) }

// Usage says in a sentence or three what the parameter takes, its default, and where it applies.
func (p Param) Usage() string {
	text := "Takes " + p.domain() + "."
	if p.Type == table.Float {
		text = "Takes a number that is " + p.domain() + "."
	}
	if len(p.Default) > 1 && len(p.Default) == len(p.Choices) {
		text += " Default: all."
	} else if p.Default != nil {
		text += " Default: " + strings.Join(p.Default, ", ") + "."
	}
	for _, kind := range slices.Sorted(maps.Keys(p.KindDefaults)) {
		text += fmt.Sprintf(" Default on %s data: %s.", kind, p.KindDefaults[kind])
	}
	if p.When != nil {
		text += " Only for " + strings.Join(p.When.Values, ", ") + "."
	}
	if p.Kinds != nil {
		text += " Only on " + kindWords(p.Kinds) + " data."
	}
	if p.Task != "" {
		text += " Only for " + string(p.Task) + "."
	}
	return text
}

// domain says in words which values the parameter takes.
func (p Param) domain() string {
	switch p.Type {
	case table.Bool:
		return "true or false"
	case table.Text:
		return strings.Join(p.Choices, ", ")
	case table.Int:
		return fmt.Sprintf("a whole number from %s to %s", plain(p.Min), plain(p.Max))
	}
	low := "at least " + plain(p.Min)
	if p.OpenMin {
		low = "above " + plain(p.Min)
	}
	switch {
	case p.Max == math.MaxFloat64:
		return low
	case p.OpenMax:
		return low + " and below " + plain(p.Max)
	}
	return low + " and at most " + plain(p.Max)
}
