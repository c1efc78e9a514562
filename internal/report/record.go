package report

import (
	"math"

	"github.com/pcsweep/pcsweep/internal/table"
)

// record is a row whose cells are found by name.
type record struct {
	index map[string]int
	row   table.Row
}

func (r record) cell(column string) any {
	if i, ok := r.index[column]; ok {
		return r.row[i]
	}
	return nil
}

// number returns NaN for a null.
func (r record) number(column string) float64 {
	switch v := r.cell(column).(type) {
	case float64:
		return v
	case int64:
		return float64(v)
	}
	return math.NaN()
}

func (r record) text(column string) string {
	text, _ := r.cell(column).(string)
	return text
}

func (r record) numbers(columns ...string) map[string]float64 {
	numbers := make(map[string]float64, len(columns))
	for _, column := range columns {
		numbers[column] = r.number(column)
	}
	return numbers
}

// value returns NaN for what a table does not have.
func value(row map[string]float64, column string) float64 {
	if x, ok := row[column]; ok {
		return x
	}
	return math.NaN()
}
