package chart

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func line(values ...float64) (points []Point) {
	for i, y := range values {
		points = append(points, At(float64(i+1), y))
	}
	return points
}

func TestAnAxisIsLogarithmicWhereItsValuesCallForIt(t *testing.T) {
	share := func(float64) (float64, float64) { return 0, 1 }
	var epochs []float64
	for epoch := range 500 {
		epochs = append(epochs, float64(epoch+1))
	}
	for name, c := range map[string]struct {
		axis   Axis
		values []float64
		log    bool
	}{
		"decades":        {values: []float64{0.001, 0.01, 0.1, 1, 10}, log: true},
		"a peak":         {values: []float64{1, 2, 900, 3, 1.5}, log: true},
		"times":          {axis: Axis{Zero: true, Seconds: true}, values: []float64{0.01, 0.02, 0.05, 30}, log: true},
		"even steps":     {values: epochs},
		"a narrow range": {values: []float64{1, 1, 1, 5}},
		"a zero":         {values: []float64{0, 0.01, 0.1, 100}},
		"rounding":       {values: []float64{1e-30, 0.01, 0.1, 100}},
		"a share":        {axis: Axis{Possible: share}, values: []float64{0.001, 0.002, 0.01, 0.9}},
	} {
		ch := &Chart{Y: c.axis}
		points := line(c.values...)
		points[0].Low = -1 // which must not decide, nor reach a logarithmic axis
		points[0].High = 2 * points[0].Y
		ch.Add(Series{Style: Numbered(0), Points: points})
		y := ch.Data().Y
		if y.Log != c.log || y.Log && y.Low <= 0 || ch.Data().X.Log || strings.Contains(string(ch.SVG()), "NaN") {
			t.Errorf("%s gave %+v", name, y)
		}
	}
}

func TestNamedLinesDifferByMoreThanColour(t *testing.T) {
	ch := &Chart{}
	const lines = 12
	for i := range lines {
		ch.Add(Series{Label: strconv.Itoa(i), Style: Numbered(i).Bare(Solid), Points: line(1, 2, 3, 4, 5, 6, 7, 8, 9)})
	}
	looks := map[string]bool{}
	for i, mark := range ch.Data().Marks {
		looks[fmt.Sprint(mark.Line, mark.Marker)] = true
		marked := 0
		for _, p := range mark.Points {
			if p.Marked {
				marked++
			}
		}
		entry := ch.Data().Legend[i]
		if marked < 3 || mark.Shape != 0 || entry.Line != mark.Line || entry.Marker != mark.Marker {
			t.Errorf("line %d is %+v, with the legend %+v", i, mark, entry)
		}
	}
	if len(looks) != lines {
		t.Errorf("%d lines have %d looks in grey", lines, len(looks))
	}
}

func TestAFigureForPrintHasItsWidthAndNamesEveryMethod(t *testing.T) {
	methods := []string{"pcsinit", "pcsinit-act", "pcsinit-sub", "pca-nn", "zca-mlp", "kpcsinit", "spcsinit", "linear"}
	ch := &Chart{X: Axis{Levels: methods}, Y: Axis{Label: "test accuracy"}}
	ch.Add(Series{Style: Numbered(0), Points: line(1, 2, 3)})
	for given, points := range map[string]float64{"column": 240.9, "3.5in": 252, "page": 496.1} {
		if !ch.PrintAt(Must(ParseWidth(given))(t)) {
			t.Errorf("it does not fit %s", given)
		}
		svg := string(ch.SVG())
		width := Must(strconv.ParseFloat(regexp.MustCompile(`^<svg width="([\d.]+)pt"`).FindStringSubmatch(svg)[1], 64))(t)
		if math.Abs(width-points) > 0.1 {
			t.Errorf("%s is %g points wide", given, width)
		}
		for _, method := range methods {
			if !strings.Contains(svg, ">"+method+"<") {
				t.Errorf("%s lacks %s", given, method)
			}
		}
	}
	ch.AllLevels = true
	if ch.PrintAt(241) {
		t.Error("eight upright labels cannot fit a column")
	}
	for _, bad := range []string{"85", "wide", "1mm", "-3in", "NaNmm", ""} {
		if _, err := ParseWidth(bad); err == nil {
			t.Errorf("%q passed", bad)
		}
	}
}
