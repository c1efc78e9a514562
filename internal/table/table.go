// Package table describes result tables apart from how they are stored.
package table

import "slices"

// Type is a column's type.
type Type string

// The types, each with the Go type of its cells.
const (
	Text   Type = "text"   // string
	Int    Type = "int"    // int64
	Float  Type = "float"  // float64
	Bool   Type = "bool"   // bool
	Floats Type = "floats" // []float64
)

// Column is a named column.
type Column struct {
	Name string
	Type Type
	// Help is the column's meaning in the manual's reference. It is not stored, so a column that was read has none.
	Help string
}

// String leaves the help out, so that a column prints the same before and after it is stored.
func (c Column) String() string { return c.Name + " " + string(c.Type) }

// Column declares a column of a result table.
func (t Type) Column(name, help string) Column { return Column{Name: name, Type: t, Help: help} }

// Columns returns columns of one type, without help.
func Columns(t Type, names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i] = Column{Name: name, Type: t}
	}
	return columns
}

// Index returns the place of the named column, or -1.
func Index(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(c Column) bool { return c.Name == name })
}

// Row has a cell per column. A nil cell is null, and so is a float that is not
// finite, which neither JSON nor a mean can carry.
type Row []any
