package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// layer is a plotter made of a function.
type layer func(c draw.Canvas, at func(x, y float64) vg.Point)

func (l layer) Plot(c draw.Canvas, p *plot.Plot) {
	l(c, func(x, y float64) vg.Point {
		// Clamping keeps a band that reaches below 0 on a logarithmic axis.
		x = min(max(x, p.X.Min), p.X.Max)
		y = min(max(y, p.Y.Min), p.Y.Max)
		return vg.Point{X: c.X(p.X.Norm(x)), Y: c.Y(p.Y.Norm(y))}
	})
}

// Point is a value with an interval, whose ends may be NaN.
type Point struct {
	X, Y, Low, High float64
	// Config is the id of the configuration that the point stands for, if there is one.
	Config string
}

// At returns a point without an interval.
func At(x, y float64) Point { return Point{X: x, Y: y, Low: math.NaN(), High: math.NaN()} }

func (p Point) bounded() bool { return !math.IsNaN(p.Low + p.High) }

// Series is some points in one style. Intervals are bars if the style has
// marks, and else a band.
type Series struct {
	Label  string // for the legend, or ""
	Style  Style
	Points []Point
	// Shift moves the series sideways, in points, to keep bars apart.
	Shift float64
}

// Add draws a series, without the points that its axes cannot show.
func (ch *Chart) Add(s Series) {
	s.Points = slices.DeleteFunc(slices.Clone(s.Points), func(p Point) bool { return !ch.X.fits(p.X) || !ch.Y.fits(p.Y) })
	if len(s.Points) == 0 {
		return
	}
	if len(s.Points) == 1 && s.Style.Shape == nil {
		s.Style.Shape = draw.CircleGlyph{}
	}
	if s.Label != "" {
		s.Style = s.Style.distinct()
	}
	for i := range s.Points {
		p := ch.Y.cut(s.Points[i])
		s.Points[i] = p
		ch.X.include(p.X)
		ch.Y.include(p.Y)
		ch.Y.includeInterval(p)
	}
	if s.Label != "" {
		ch.Legend(s.Label, s.Style)
	}
	if s.Style.Shape == nil {
		ch.layers = slices.Insert(ch.layers, 0, plot.Plotter(layer(s.drawBand)))
	}
	ch.layers = append(ch.layers, layer(s.draw))
	ch.marks = append(ch.marks, seriesMark(s))
}

func (s Series) drawBand(c draw.Canvas, at func(x, y float64) vg.Point) {
	var upper, lower []vg.Point
	for _, p := range s.Points {
		if p.bounded() {
			upper = append(upper, at(p.X, p.High))
			lower = append(lower, at(p.X, p.Low))
		}
	}
	slices.Reverse(lower)
	if len(upper) > 1 {
		c.FillPolygon(s.Style.pale(0x24), append(upper, lower...))
	}
}

func (s Series) draw(c draw.Canvas, at func(x, y float64) vg.Point) {
	shift := vg.Point{X: vg.Length(s.Shift)}
	line := make([]vg.Point, len(s.Points))
	for i, p := range s.Points {
		line[i] = at(p.X, p.Y).Add(shift)
		if s.Style.Shape != nil && p.bounded() {
			c.StrokeLines(draw.LineStyle{Color: s.Style.pale(0xa0), Width: 0.8}, []vg.Point{at(p.X, p.Low).Add(shift), at(p.X, p.High).Add(shift)})
		}
	}
	if s.Style.Line != noLine {
		c.StrokeLines(s.Style.stroke(), line)
	}
	for _, point := range line {
		s.Style.mark(c, s.Style.Shape, point)
	}
	for _, i := range s.markedPoints() {
		s.Style.mark(c, s.Style.marker, line[i])
	}
}

// markedPoints returns the few points that get the style's marker. Each style has other ones, so that lines which coincide all show.
func (s Series) markedPoints() (places []int) {
	if s.Style.marker == nil {
		return nil
	}
	const markers = 5
	stagger := (float64((s.Style.number-1)%len(colours)) + 0.5) / float64(len(colours))
	for i := range markers {
		places = append(places, int((float64(i)+stagger)/markers*float64(len(s.Points))))
	}
	return slices.Compact(places)
}

// Vertical draws a line up the plot at x.
func (ch *Chart) Vertical(x float64, s Style) {
	ch.X.include(x)
	ch.record("vertical", s, At(x, 0))
	ch.layers = append(ch.layers, layer(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		c.StrokeLines(s.stroke(), []vg.Point{at(x, math.Inf(-1)), at(x, math.Inf(1))})
	}))
}

// Horizontal draws a line across the plot at y.
func (ch *Chart) Horizontal(y float64, s Style) {
	ch.Y.include(y)
	ch.record("horizontal", s, At(0, y))
	ch.layers = append(ch.layers, layer(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		c.StrokeLines(s.stroke(), []vg.Point{at(math.Inf(-1), y), at(math.Inf(1), y)})
	}))
}

// Note writes small text to the right of a point, on a pale ground.
func (ch *Chart) Note(x, y float64, text string) {
	ch.layers = append(ch.layers, layer(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		start := at(x, y).Add(vg.Point{X: 3})
		style := textStyle(smallestFont)
		style.YAlign = draw.YCenter
		fill(c, color.NRGBA{0xff, 0xff, 0xff, 0xd0}, start.Add(vg.Point{X: -1, Y: -4.5}), start.Add(vg.Point{X: style.Width(text) + 1, Y: 4.5}))
		c.FillText(style, start.Add(vg.Point{Y: 1}), text)
	}))
}

func fill(c draw.Canvas, colour color.Color, from, to vg.Point) {
	c.FillPolygon(colour, []vg.Point{from, {X: to.X, Y: from.Y}, to, {X: from.X, Y: to.Y}})
}

// Bar draws a bar from 0 to x at a level of the vertical axis, with a label after it.
func (ch *Chart) Bar(level int, x float64, label string) {
	const labelRoom = 1.12
	y := float64(level)
	ch.X.hasBars = true
	ch.X.include(x * labelRoom)
	ch.Y.include(y)
	ch.record("bars", Numbered(0), Point{X: x, Y: y, Low: y - 0.35, High: y + 0.35})
	ch.layers = append(ch.layers, layer(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		fill(c, shade(0.7), at(0, y-0.35), at(x, y+0.35))
	}))
	ch.Note(x, y, label)
}

// Span draws a bar from 0 to x at a level of the vertical axis, as one of several that stand there from the top down.
func (ch *Chart) Span(level int, x float64, place, of int, s Style) {
	const room = 0.76
	top := float64(level) + room/2 - room*float64(place)/float64(of)
	ch.X.include(0)
	ch.X.include(x)
	ch.Y.include(top)
	ch.record("bars", s, Point{X: x, Y: float64(level), Low: top - room/float64(of), High: top})
	ch.layers = append(ch.layers, layer(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		fill(c, s.Colour, at(0, top-room/float64(of)), at(x, top))
	}))
}
