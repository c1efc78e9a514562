package table

import "math"

// Record is a row whose cells are found by their columns' names. A column that
// the table lacks counts as null.
type Record struct {
	Row   Row
	index map[string]int
}

// NewRecord returns a record without a row, to be reused for each row of a table.
func NewRecord(columns []Column) Record {
	index := make(map[string]int, len(columns))
	for i, c := range columns {
		index[c.Name] = i
	}
	return Record{index: index}
}

// Cell returns nil for a null.
func (r Record) Cell(column string) any {
	if i, ok := r.index[column]; ok {
		return r.Row[i]
	}
	return nil
}

// Number returns NaN for a null.
func (r Record) Number(column string) float64 {
	switch value := r.Cell(column).(type) {
	case float64:
		return value
	case int64:
		return float64(value)
	}
	return math.NaN()
}

// Int returns 0 for a null.
func (r Record) Int(column string) int {
	value, _ := r.Cell(column).(int64)
	return int(value)
}

// Text returns "" for a null.
func (r Record) Text(column string) string {
	text, _ := r.Cell(column).(string)
	return text
}

// Floats returns nil for a null.
func (r Record) Floats(column string) []float64 {
	list, _ := r.Cell(column).([]float64)
	return list
}
