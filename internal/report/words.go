package report

import (
	"math"
	"strings"

	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// words turns a column's name into prose.
func words(column string) string {
	return strings.ReplaceAll(strings.ReplaceAll(column, "_mse", "_MSE"), "_", " ")
}

// withUnit labels an axis of accuracy or loss.
func withUnit(column string) string {
	if strings.HasSuffix(column, "loss") {
		return words(column) + " (nats per row)"
	}
	return words(column) + " (share correct)"
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

func fileWord(name string) string { return strings.ReplaceAll(name, "_", "-") }

// short leaves a name room beside a plot, and on one line.
func short(name string) string {
	const most = 24
	runes := []rune(strings.Join(strings.Fields(name), " "))
	if len(runes) > most {
		return string(runes[:most/2]) + "…" + string(runes[len(runes)-most/2+1:])
	}
	return string(runes)
}

func number(x float64) string {
	if math.IsNaN(x) {
		return "–"
	} else if math.Abs(x) < 1e-14 { // the rounding in a difference of equal means
		return "0"
	}
	return chart.Number(x, 3)
}

func precise(x float64) string {
	if math.IsNaN(x) {
		return "–"
	}
	return chart.Number(x, 4)
}

func span(low, high float64) string {
	if math.IsNaN(low) {
		return "–"
	}
	return number(low) + " to " + number(high)
}

func between(i stats.Interval) string { return span(i.Low, i.High) }
