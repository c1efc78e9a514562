package chart

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestTicksOfTimeSayExactlyWhereTheyStand(t *testing.T) {
	label := regexp.MustCompile(`>([\d.e]+ [^<]+)</text>`)
	for low := 2e-5; low < 1e5; low *= 3.7 {
		for _, ratio := range []float64{1, 1.01, 3, 9, 40, 1e4} {
			for _, log := range []bool{false, true} {
				ch := &Chart{X: Axis{Levels: []string{"x"}}, Y: Axis{Seconds: true, Log: log}}
				ch.Add(Series{Style: Numbered(0), Points: []Point{At(0, low), At(0, low*ratio)}})
				var labels []string
				for _, match := range label.FindAllStringSubmatch(string(ch.SVG()), -1) {
					labels = append(labels, match[1])
				}
				if len(labels) < 2 || len(slices.Compact(slices.Clone(labels))) < len(labels) {
					t.Errorf("from %g to %g the ticks are %q", low, low*ratio, labels)
				}
			}
		}
		for _, tick := range timeTicks(low/2, low) {
			read, err := time.ParseDuration(strings.NewReplacer(" ", "", "min", "m").Replace(tick.Label))
			if gap := read.Seconds()/tick.Value - 1; err != nil || gap*gap > 1e-12 {
				t.Errorf("the tick at %g s reads %s", tick.Value, tick.Label)
			}
		}
	}
}
