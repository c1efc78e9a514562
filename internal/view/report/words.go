package report

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/pcsweep/pcsweep/internal/view/chart"
)

// Missing stands in a cell that has no value.
const Missing = "–"

// Words turns a column's name into prose.
func Words(column string) string {
	return strings.ReplaceAll(strings.ReplaceAll(column, "_mse", "_MSE"), "_", " ")
}

// Capital starts a title.
func Capital(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// FileWord turns a column's name into part of a figure's.
func FileWord(name string) string { return strings.ReplaceAll(name, "_", "-") }

// Number has three digits.
func Number(x float64) string {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return Missing
	case math.Abs(x) < 1e-14: // the rounding in a difference of equal means
		return "0"
	}
	return chart.Number(x, 3)
}

// Precise has four digits, which tells close scores apart.
func Precise(x float64) string {
	if math.IsNaN(x) {
		return Missing
	}
	return chart.Number(x, 4)
}

// PValue has two digits.
func PValue(p float64) string {
	if math.IsNaN(p) {
		return Missing
	}
	return chart.Number(p, 2)
}

// Span words a range.
func Span(low, high float64) string {
	if math.IsNaN(low) || math.IsNaN(high) {
		return Missing
	}
	return Number(low) + " to " + Number(high)
}

// Time words a length of time, such as 420 µs, 35 ms, 4.2 s, 1 min 45 s or 2 h 5 min.
func Time(seconds float64) string {
	if math.IsNaN(seconds) || math.IsInf(seconds, 0) {
		return Missing
	}
	return chart.Time(seconds)
}

// listed joins phrases as in "a, b and c".
func listed(phrases []string) string {
	last := len(phrases) - 1
	if last < 1 {
		return strings.Join(phrases, "")
	}
	return strings.Join(phrases[:last], ", ") + " and " + phrases[last]
}
