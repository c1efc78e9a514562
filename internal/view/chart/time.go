package chart

import (
	"fmt"
	"math"

	"gonum.org/v1/plot"
)

// Lengths of time in seconds.
const (
	minute = 60
	hour   = 60 * minute
)

// Time words a finite length of time in the unit that suits it, such as 35 ms or 1 min 45 s.
func Time(seconds float64) string {
	// Each limit is where rounding would reach the next unit.
	switch {
	case seconds == 0:
		return "0 s"
	case seconds < 0:
		return "-" + Time(-seconds)
	case seconds < 999.5e-6:
		return amount(seconds*1e6) + " µs"
	case seconds < 999.5e-3:
		return amount(seconds*1e3) + " ms"
	case seconds < minute-0.5:
		return amount(seconds) + " s"
	case seconds < hour-0.5:
		return inTwoUnits(seconds, "min", "s")
	}
	return inTwoUnits(seconds/minute, "h", "min")
}

// amount has two digits, or as many as the whole number needs.
func amount(x float64) string {
	if x < 10 {
		return Number(x, 2)
	}
	return Number(math.Round(x), 3)
}

// inTwoUnits takes a count of the small unit, of which 60 make the large one.
func inTwoUnits(count float64, large, small string) string {
	count = math.Round(count)
	text := Number(math.Floor(count/60), 5) + " " + large
	rest := math.Mod(count, 60)
	if rest == 0 {
		return text
	}
	return fmt.Sprintf("%s %.0f %s", text, rest, small)
}

// clockSteps are the round lengths of time that are no round numbers of seconds.
var clockSteps = []float64{15, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute, hour}

// timeTicks steps by a round length of time. There are few, since their labels are long.
func timeTicks(low, high float64) (ticks []plot.Tick) {
	step := timeStep((high - low) / 5)
	for i := math.Ceil(low / step); i*step <= high; i++ {
		ticks = append(ticks, plot.Tick{Value: i * step, Label: Time(i * step)})
	}
	return ticks
}

func timeStep(least float64) float64 {
	if least <= 10 {
		return roundStep(least)
	}
	for _, step := range clockSteps {
		if step >= least {
			return step
		}
	}
	return hour * roundStep(least/hour)
}

// logTimeTicks stands at round numbers of seconds, then of minutes, and then of hours.
func logTimeTicks(low, high float64) (ticks []plot.Tick) {
	units := []struct{ seconds, until float64 }{{1, minute}, {minute, hour}, {hour, math.Inf(1)}}
	for _, unit := range units {
		for _, tick := range logTicks(low/unit.seconds, high/unit.seconds) {
			seconds := tick.Value * unit.seconds
			tooSmall := unit.seconds > 1 && tick.Value < 1
			if !tooSmall && seconds < unit.until/2 {
				ticks = append(ticks, plot.Tick{Value: seconds, Label: Time(seconds)})
			}
		}
	}
	return ticks
}
