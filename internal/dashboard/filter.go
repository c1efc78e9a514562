package dashboard

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// condition tests one column, or with no column, whether any text contains its value.
type condition struct {
	column   int
	operator string
	values   []string
	// spellings are the values that the sweep file gives, if the column is a parameter's.
	spellings []string
}

const anyText = -1

var conditionSyntax = regexp.MustCompile(`(?s)^([^=<>!]+)(!=|<=|>=|==?|<|>)(.*)$`)

// filter is conditions that must all hold.
type filter []condition

func newFilter(spec *sweep.Spec, where []string, columns []table.Column) (f filter, err error) {
	for _, text := range where {
		parts := conditionSyntax.FindStringSubmatch(text)
		if parts == nil {
			f = append(f, condition{column: anyText, values: []string{strings.ToLower(text)}})
			continue
		}
		column, err := findColumn(columns, columnOf(spec, parts[1]))
		if err != nil {
			return nil, err
		}
		c := condition{column: column, operator: strings.Replace(parts[2], "==", "=", 1), values: []string{parts[3]}}
		if i := slices.IndexFunc(spec.Axes, func(axis sweep.Axis) bool { return axis.Column() == columns[column].Name }); i >= 0 {
			c.spellings = spec.Axes[i].Values
		}
		if _, err := strconv.ParseFloat(parts[3], 64); err != nil && strings.ContainsAny(c.operator, "<>") {
			return nil, huma.Error400BadRequest(fmt.Sprintf("%s: %q is not a number", text, parts[3]))
		}
		same := slices.IndexFunc(f, func(other condition) bool { return other.column == column && other.operator == "=" })
		if c.operator == "=" && same >= 0 {
			f[same].values = append(f[same].values, parts[3])
		} else {
			f = append(f, c)
		}
	}
	return f, nil
}

// columnOf lets a parameter go by its name in the sweep file, where its column has another.
func columnOf(spec *sweep.Spec, name string) string {
	for _, axis := range spec.Axes {
		if axis.Name == name {
			return axis.Column()
		}
	}
	return name
}

// findColumn takes a name in any capitals, and a metric for its mean.
func findColumn(columns []table.Column, name string) (int, error) {
	name = strings.TrimSpace(name)
	if i := table.Index(columns, name); i >= 0 {
		return i, nil
	}
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	for _, spelling := range []string{name, name + "_mean"} {
		if i := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, spelling) }); i >= 0 {
			return i, nil
		}
	}
	return 0, huma.Error400BadRequest(fmt.Sprintf("unknown column %q %s", name, phrase.Hint(name, names)))
}

func (f filter) matches(row table.Row) bool {
	return !slices.ContainsFunc(f, func(c condition) bool { return !c.holds(row) })
}

func (c condition) holds(row table.Row) bool {
	if c.column == anyText {
		return slices.ContainsFunc(row, func(cell any) bool {
			text, isText := cell.(string)
			return isText && strings.Contains(strings.ToLower(text), c.values[0])
		})
	}
	cell := row[c.column]
	if c.operator == "=" || c.operator == "!=" {
		return slices.ContainsFunc(c.values, func(value string) bool { return c.equals(cell, value) }) == (c.operator == "=")
	}
	x, isNumber := numberOf(cell)
	limit, _ := strconv.ParseFloat(c.values[0], 64)
	switch {
	case !isNumber:
		return false
	case x == limit:
		return strings.HasSuffix(c.operator, "=")
	}
	return x < limit == strings.HasPrefix(c.operator, "<")
}

func (c condition) equals(cell any, value string) bool {
	if cell == nil {
		return value == "" || value == "null"
	}
	if x, isNumber := numberOf(cell); isNumber {
		wanted, err := strconv.ParseFloat(value, 64)
		return err == nil && x == wanted
	}
	if slices.Contains(c.spellings, value) { // a sweep may have both SGD and sgd
		return textOf(cell) == value
	}
	return strings.EqualFold(tight(textOf(cell)), tight(value))
}

// tight takes the spaces out of a list.
func tight(text string) string {
	if strings.HasPrefix(text, "[") {
		return strings.ReplaceAll(text, " ", "")
	}
	return text
}

func numberOf(cell any) (x float64, isNumber bool) {
	switch cell := cell.(type) {
	case float64:
		return cell, true
	case int64:
		return float64(cell), true
	}
	return 0, false
}

func textOf(cell any) string {
	switch cell := cell.(type) {
	case nil:
		return ""
	case string:
		return cell
	}
	return fmt.Sprint(cell)
}
