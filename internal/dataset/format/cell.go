package format

import (
	"math"
	"strconv"
)

// Missing is the cell without a value.
var Missing = math.NaN()

const (
	textTag   = 0x7ffc << 48
	indexBits = 1<<48 - 1
)

// IsText reports whether a cell stands for text.
func IsText(cell float64) bool { return math.Float64bits(cell)&^indexBits == textTag }

// IsMissing reports whether a cell has no value.
func IsMissing(cell float64) bool { return math.IsNaN(cell) && !IsText(cell) }

// Texts holds each distinct text once. Frames that are to be joined share one.
type Texts struct {
	cells  map[string]float64
	values []string
}

func (t *Texts) cell(text string) float64 {
	cell, known := t.cells[text]
	if !known {
		if t.cells == nil {
			t.cells = map[string]float64{}
		}
		cell = math.Float64frombits(textTag | uint64(len(t.values)))
		t.cells[text] = cell
		t.values = append(t.values, text)
	}
	return cell
}

// String returns a cell as text.
func (t *Texts) String(cell float64) string {
	switch {
	case IsText(cell):
		return t.values[math.Float64bits(cell)&indexBits]
	case math.IsNaN(cell):
		return ""
	case cell == math.Trunc(cell) && math.Abs(cell) < 1e18:
		return strconv.FormatInt(int64(cell), 10)
	}
	return strconv.FormatFloat(cell, 'g', -1, 64)
}
