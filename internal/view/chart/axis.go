package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Axis is one of a chart's axes. Set it up before adding to the chart.
type Axis struct {
	Label string
	// Log leaves out what is not above 0; without it, the axis is logarithmic only if its values call for that.
	// Zero makes the axis reach 0. Whole keeps ticks at whole numbers.
	Log, Zero, Whole bool
	// Levels makes the axis one of categories, which stand at 0, 1, 2 and so on.
	Levels []string
	Hidden bool
	// Seconds makes the ticks read as lengths of time.
	Seconds bool
	// Possible, if set, returns the range that a quantity with some value can have.
	// Neither the axis's padding nor an interval leaves it.
	Possible func(value float64) (least, most float64)

	low, high float64
	seen      bool
	// values are all but the ends of intervals, and lowEnd is the least such end that a logarithmic axis would show.
	values  []float64
	lowEnd  float64
	hasBars bool
}

// fits keeps out magnitudes whose ranges would overflow.
func (a *Axis) fits(x float64) bool { return math.Abs(x) < 1e100 && (!a.Log || x > 1e-100) }

func (a *Axis) include(x float64) {
	if a.fits(x) {
		a.values = append(a.values, x)
		a.reach(x)
	}
}

func (a *Axis) includeInterval(p Point) {
	a.reach(p.High)
	isNear := p.Low > p.Y/3 // on a logarithmic axis, one wide interval would flatten all the curves
	if isNear && (a.lowEnd == 0 || p.Low < a.lowEnd) {
		a.lowEnd = p.Low
	}
	if isNear || !a.Log {
		a.reach(p.Low)
	}
}

func (a *Axis) reach(x float64) {
	if !a.fits(x) {
		return
	}
	if !a.seen {
		a.low, a.high = x, x
		a.seen = true
	}
	a.low = min(a.low, x)
	a.high = max(a.high, x)
}

// cut keeps a point's interval within what is possible.
func (a *Axis) cut(p Point) Point {
	if a.Possible == nil {
		return p
	}
	least, most := a.Possible(p.Y)
	p.Low = max(p.Low, least)
	p.High = min(p.High, most)
	return p
}

func (a *Axis) limits() (low, high float64) {
	low, high = a.padded()
	if a.Possible == nil {
		return low, high
	}
	least, _ := a.Possible(a.low)
	_, most := a.Possible(a.high)
	return max(low, least), min(high, most)
}

func (a *Axis) padded() (low, high float64) {
	const padding = 0.04
	low, high = a.low, a.high
	if a.Seconds && low > 0 { // times have two digits, too few for the ticks of a narrower range
		low = min(low, high/2)
	}
	switch {
	case a.Levels != nil:
		return -0.5, float64(len(a.Levels)) - 0.5
	case a.Log:
		factor := max(math.Pow(high/low, padding), 1.05)
		return low / factor, high * factor
	case a.Zero && high > 0 && low >= 0:
		return 0, high * (1 + padding)
	case high-low <= 1e-6*math.Abs(high):
		room := max(math.Abs(high)*padding, 1e-3)
		if a.Whole {
			room = 1
		}
		return low - room, high + room
	}
	return low - padding*(high-low), high + padding*(high-low)
}

func (a *Axis) apply(to *plot.Axis, length vg.Length, horizontal bool) {
	a = a.scaled()
	to.Min, to.Max = a.limits()
	to.Padding = 0
	to.Color = ink
	to.Label.Text = a.Label
	to.Label.Padding = 4
	to.Label.TextStyle.Font = textStyle(fontSize).Font
	to.Label.TextStyle.Color = ink
	to.Tick.Label.Font = textStyle(fontSize - 1).Font
	to.Tick.Label.Color = ink
	to.Tick.Color = ink
	to.Tick.Length = 4
	if a.Log {
		to.Scale = plot.LogScale{}
	}
	var ticks []plot.Tick
	switch {
	case a.Hidden:
		to.Width = 0
		to.Tick.Length = 0
	case horizontal && mustSlant(a.Levels, length):
		ticks = slantedTicks(a.Levels, to)
	case a.Levels != nil:
		ticks = levelTicks(a.Levels, length, horizontal)
	case a.Seconds && a.Log && to.Max/to.Min > 8:
		ticks = logTimeTicks(to.Min, to.Max)
	case a.Seconds:
		ticks = timeTicks(to.Min, to.Max)
	case a.Log && to.Max/to.Min > 8:
		ticks = logTicks(to.Min, to.Max)
	default:
		ticks = linearTicks(to.Min, to.Max, a.Whole)
	}
	if horizontal && a.Levels == nil {
		uncrowd(ticks, to, length)
	}
	to.Tick.Marker = plot.ConstantTicks(ticks)
}

// otherAxis is about what the other axis takes of a chart's length.
const otherAxis = 50

// uncrowd takes the label from a tick that is too near the last, as even steps are on a logarithmic scale.
func uncrowd(ticks []plot.Tick, axis *plot.Axis, length vg.Length) {
	const gap = 3
	end := vg.Length(math.Inf(-1))
	for i, tick := range ticks {
		centre := vg.Length(axis.Norm(tick.Value)) * (length - otherAxis)
		half := axis.Tick.Label.Width(tick.Label) / 2
		if centre-half < end+gap {
			ticks[i].Label = ""
		} else {
			end = centre + half
		}
	}
}

// levelTicks labels as many categories as fit.
func levelTicks(levels []string, length vg.Length, horizontal bool) (ticks []plot.Tick) {
	need := vg.Length(fontSize + 3)
	if horizontal {
		need = max(need, levelWidth(levels))
	}
	every := int(math.Ceil(float64(need) * float64(len(levels)) / float64(length-otherAxis)))
	for i := 0; i < len(levels); i += every {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: levels[i]})
	}
	return ticks
}

// mustSlant reports whether some categories all have room for their names only at a slant. Numbers can be thinned out instead.
func mustSlant(levels []string, length vg.Length) bool {
	isName := func(level string) bool {
		_, err := strconv.ParseFloat(level, 64)
		return err != nil
	}
	if !slices.ContainsFunc(levels, isName) {
		return false
	}
	const mostWidth = 100
	room := (length - otherAxis) / vg.Length(len(levels))
	return levelWidth(levels) > room && levelWidth(levels) < mostWidth && room >= 1.7*smallestFont
}

func slantedTicks(levels []string, axis *plot.Axis) (ticks []plot.Tick) {
	axis.Tick.Label.Rotation = math.Pi / 5
	axis.Tick.Label.XAlign = draw.XRight
	axis.Tick.Label.YAlign = draw.YTop
	for i, level := range levels {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: level})
	}
	return ticks
}

// levelWidth is the room that the longest of some categories needs for its label.
func levelWidth(levels []string) (width vg.Length) {
	const gap = 4
	style := textStyle(fontSize - 1)
	for _, level := range levels {
		width = max(width, style.Width(level)+gap)
	}
	return width
}

// inTwoLines breaks a long name after the separator that is nearest to its middle.
func inTwoLines(name string) string {
	const longest = 11
	if len(name) <= longest {
		return name
	}
	longerLine := func(end int) int { return max(end, len(name)-end) }
	best := 0
	for i, r := range name {
		if strings.ContainsRune("_/.- ", r) && longerLine(i+1) < longerLine(best) {
			best = i + 1
		}
	}
	if best == 0 {
		return name
	}
	return name[:best] + "\n" + name[best:]
}

// roundStep rounds up to 1, 2 or 5 times a power of ten.
func roundStep(least float64) float64 {
	step := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{2, 2.5, 2} {
		if step < least {
			step *= factor
		}
	}
	return step
}

func linearTicks(low, high float64, whole bool) (ticks []plot.Tick) {
	const most = 7
	step := roundStep((high - low) / most)
	if whole {
		step = max(step, 1)
	}
	for i := math.Ceil(low / step); i*step <= high; i++ {
		ticks = append(ticks, plot.Tick{Value: i * step, Label: Number(i*step, 8)})
	}
	return ticks
}

func logTicks(low, high float64) (ticks []plot.Tick) {
	decades := math.Log10(high / low)
	multiples := []float64{1}
	if decades < 2.5 {
		multiples = []float64{1, 2, 5}
	}
	every := int(math.Ceil(decades / 7))
	for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
		for _, multiple := range multiples {
			if x := multiple * math.Pow10(power); x >= low && x <= high && power%every == 0 {
				ticks = append(ticks, plot.Tick{Value: x, Label: Number(x, 2)})
			}
		}
	}
	return ticks
}

// Number formats x to some significant digits, with an exponent only where that is shorter to read.
func Number(x float64, digits int) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	if x == 0 {
		return "0"
	}
	if size := math.Abs(x); size >= 1e-4 && size < 1e5 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(x, 'e', -1, 64))
}

// gridLines rules the plot at each tick of the vertical axis.
type gridLines struct{}

func (gridLines) Plot(c draw.Canvas, p *plot.Plot) {
	for _, tick := range p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max) {
		y := c.Y(p.Y.Norm(tick.Value))
		c.StrokeLine2(draw.LineStyle{Color: rule, Width: 0.5}, c.Min.X, y, c.Max.X, y)
	}
}
