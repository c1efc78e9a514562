package paper

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// measurements rounds a column of numbers that were measured.
func (t *Table) measurements(f field) (cells []render.Cell) {
	var estimates []stats.Interval
	for _, row := range t.rows {
		estimates = append(estimates, estimateOf(row, f))
	}
	decimals := decimalsFor(estimates)
	best := t.best(f.value)
	for i, e := range estimates {
		cell := round(e, decimals)
		if isPValue(f.value) {
			cell.Text = pValue(e.Mean)
		}
		cell.Bold = best[i]
		cells = append(cells, cell)
	}
	return cells
}

// estimateOf keeps an interval, or an end of one that stands alone, within what its metric can be.
func estimateOf(row table.Record, f field) stats.Interval {
	e := stats.Interval{Mean: row.Number(f.value), Low: row.Number(f.low), High: row.Number(f.high)}
	if metric, isMean := strings.CutSuffix(f.value, meanSuffix); isMean {
		return view.Bounded(metric, e)
	}
	if metric, isLow := strings.CutSuffix(f.value, lowSuffix); isLow && row.Cell(metric+meanSuffix) != nil {
		e.Mean = view.MeanOf(row, metric).Low
	}
	if metric, isHigh := strings.CutSuffix(f.value, highSuffix); isHigh && row.Cell(metric+meanSuffix) != nil {
		e.Mean = view.MeanOf(row, metric).High
	}
	return e
}

const mostDecimals = 5

// decimalsFor gives a column's usual value three digits, and more if its usual interval would not show otherwise.
func decimalsFor(estimates []stats.Interval) int {
	var sizes, halfWidths []float64
	for _, e := range estimates {
		halfWidth := (e.High - e.Low) / 2
		size := math.Abs(e.Mean)
		if halfWidth > 0 {
			halfWidths = append(halfWidths, halfWidth)
			size = max(size, halfWidth) // a mean near 0 has no digits that its interval lacks
		}
		if size > 0 {
			sizes = append(sizes, size)
		}
	}
	if sizes == nil {
		return 0
	}
	decimals := 3 - math.Ceil(math.Log10(view.Median(sizes)))
	if halfWidths != nil {
		decimals = max(decimals, 1-math.Ceil(math.Log10(view.Median(halfWidths))))
	}
	return int(min(max(decimals, 0), mostDecimals))
}

// round gives an estimate the column's decimals, unless it is so large or small that those would not do.
func round(e stats.Interval, decimals int) render.Cell {
	size := math.Abs(e.Mean)
	if !math.IsNaN(e.Low + e.High) {
		size = max(math.Abs(e.Low), math.Abs(e.High))
	}
	outlying := size >= 1e6 || size > 0 && size < math.Pow10(1-decimals)/2
	format := func(x float64) string {
		if math.IsNaN(x) {
			return ""
		}
		if outlying {
			return strconv.FormatFloat(x, 'g', 3, 64)
		}
		text := strconv.FormatFloat(x, 'f', decimals, 64)
		if strings.Trim(text, "-0.") == "" { // no -0.00
			return strings.TrimPrefix(text, "-")
		}
		return text
	}
	return render.Cell{Text: format(e.Mean), Low: format(e.Low), High: format(e.High)}
}

func isPValue(column string) bool { return slices.Contains(strings.Split(column, "_"), "p") }

// pValue has a third digit, which tells on which side of 0.05 it lies.
func pValue(p float64) string {
	if math.IsNaN(p) {
		return ""
	}
	return strconv.FormatFloat(p, 'g', 3, 64)
}
