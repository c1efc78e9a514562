package search

import (
	"math"
	"strconv"
	"strings"
)

// Dimension is a parameter. Either Choices > 0 (the value is an index; Ordered says that neighbours are alike), or it is the
// range [Min, Max]. A range must be finite, hold a value, and be positive if Log.
type Dimension struct {
	Choices      int
	Ordered      bool
	Min, Max     float64
	Log, Integer bool
	// When has the conditions that must all hold for it to apply.
	When []Condition
	// exclusions has the combinations that no point may have, and that end at this dimension.
	exclusions [][]Condition
}

func (d Dimension) whole() bool { return d.Choices > 0 || d.Integer }

// first is the least value. A real range too narrow to hold a rounded value has only Min.
func (d Dimension) first() float64 {
	switch {
	case d.Choices > 0:
		return 0
	case d.Integer:
		return plainZero(math.Ceil(d.Min))
	}
	if v := roundUp(d.Min); v <= d.Max {
		return plainZero(v)
	}
	return d.Min
}

func (d Dimension) last() float64 {
	switch {
	case d.Choices > 0:
		return float64(d.Choices - 1)
	case d.Integer:
		return plainZero(math.Floor(d.Max))
	}
	return plainZero(max(-roundUp(-d.Max), d.Min))
}

// next is the least value above v, which must not be the last.
func (d Dimension) next(v float64) float64 {
	v = math.Nextafter(v, math.Inf(1))
	if d.whole() {
		return plainZero(math.Ceil(v))
	}
	return plainZero(roundUp(v))
}

// ends are what 0 and 1 map to, on the scale of sampling. A whole number owns half a step to either side.
func (d Dimension) ends() (lo, hi float64) {
	lo, hi = d.Min, d.Max
	if d.whole() {
		lo, hi = d.first()-0.5, d.last()+0.5
	}
	return d.scaled(lo), d.scaled(hi)
}

func (d Dimension) logarithmic() bool { return d.Log && d.Choices == 0 }

func (d Dimension) scaled(v float64) float64 {
	if d.logarithmic() {
		return math.Log(v)
	}
	return v
}

// value maps [0, 1] to the dimension's values.
func (d Dimension) value(u float64) float64 {
	lo, hi := d.ends()
	v := float64(lo*(1-u)) + float64(hi*u) // the conversions forbid a fused multiply-add, which only some processors have
	if d.logarithmic() {
		v = math.Exp(v)
	}
	if d.whole() {
		return plainZero(min(max(math.Round(v), d.first()), d.last()))
	}
	switch v = round(v); {
	case v < d.Min:
		return d.first()
	case v > d.Max:
		return d.last()
	}
	return plainZero(v)
}

// unit is the inverse of value.
func (d Dimension) unit(v float64) float64 {
	lo, hi := d.ends()
	span := hi/2 - lo/2 // halved, so that it cannot overflow
	if span == 0 {
		return 0.5
	}
	return min(max((d.scaled(v)/2-lo/2)/span, 0), 1)
}

// round keeps 6 significant digits.
func round(v float64) float64 {
	r, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 5, 64), 64)
	return r
}

// roundUp is the least number of 6 significant digits that is at least v.
func roundUp(v float64) float64 {
	if r := round(v); r >= v {
		return r
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', 5, 64), "e")
	m, _ := strconv.Atoi(strings.Replace(mantissa, ".", "", 1))
	e, _ := strconv.Atoi(exponent)
	if m == -100000 { // the steps are ten times finer from here on
		m, e = m*10, e-1
	}
	r, _ := strconv.ParseFloat(strconv.Itoa(m+1)+"e"+strconv.Itoa(e-5), 64)
	return r
}

// plainZero turns -0, which would print as another value, into 0.
func plainZero(v float64) float64 {
	if v == 0 {
		return 0
	}
	return v
}
