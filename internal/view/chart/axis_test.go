package chart

import (
	"regexp"
	"strconv"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestNumbersAlongAnAxisStayApart(t *testing.T) {
	number := regexp.MustCompile(`(?s)<text x="([^"]+)"[^>]*>([-\d.e]+)</text>`)
	check := func(low, high float64, log bool) {
		ch := &Chart{X: Axis{Log: log}, Y: Axis{Label: "y", Levels: []string{"level"}}}
		ch.Add(Series{Style: Numbered(0), Points: []Point{At(low, 0), At(high, 0)}})
		labels, end := number.FindAllStringSubmatch(string(ch.SVG()), -1), 0.0
		if len(labels) < 2 {
			t.Fatalf("from %g to %g there are %d labels", low, high, len(labels))
		}
		for _, label := range labels {
			start := Must(strconv.ParseFloat(label[1], 64))(t)
			if start < end {
				t.Fatalf("from %g to %g, the label %s runs into the one before", low, high, label[2])
			}
			end = start + textStyle(fontSize-1).Width(label[2]).Points()
		}
	}
	for _, low := range []float64{1e-7, 2e-5, 2.4e-5, 3e-5, 1e-4, 0.3, 1, 2000, 12000} {
		for ratio := 1.1; ratio < 100; ratio *= 1.3 {
			check(low, low*ratio, false)
			check(low, low*ratio, true)
		}
	}
}
