// Package chart draws figures with gonum/plot, in one style, as SVG and PDF.
// A legend stands above the axes, so that it covers no data.
package chart

import (
	"bytes"
	"image/color"
	"io"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Sizes in points.
const (
	width      = 400
	height     = 250
	margin     = 6
	fontSize   = 10
	legendRow  = 14
	legendMark = 18
)

var (
	// Ink is the colour of text and of marks that belong to no series.
	Ink  = color.NRGBA{0x33, 0x33, 0x33, 0xff}
	rule = color.NRGBA{0xe4, 0xe4, 0xe4, 0xff}
)

// Okabe and Ito's colours, which readers with any common colour blindness can
// tell apart. Each has a shape of its own as well.
var (
	colours = []color.NRGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x00, 0x9e, 0x73, 0xff},
		{0xe6, 0x9f, 0x00, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
	}
	shapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.PyramidGlyph{}, draw.BoxGlyph{}, draw.RingGlyph{}, draw.TriangleGlyph{}, draw.SquareGlyph{}}
)

// Style is how a series looks.
type Style struct {
	Colour color.NRGBA
	Shape  draw.GlyphDrawer // nil for no marks
	Line   Line
}

// Line is a kind of line.
type Line int

// The kinds of line.
const (
	NoLine Line = iota
	Solid
	Dashed
	Dotted
	DashDotted
	Faint
)

// Numbered returns the i-th style of the palette.
func Numbered(i int) Style { return Style{colours[i%len(colours)], shapes[i%len(shapes)], Solid} }

// Plain returns an inked line without marks.
func Plain(l Line) Style { return Style{Colour: Ink, Line: l} }

// Crosses returns inked marks that no numbered style has.
func Crosses() Style { return Style{Colour: Ink, Shape: draw.CrossGlyph{}} }

// Bare returns the style as a line without marks.
func (s Style) Bare(l Line) Style { return Style{Colour: s.Colour, Line: l} }

// Marks returns the style as marks without a line.
func (s Style) Marks() Style { return Style{Colour: s.Colour, Shape: s.Shape} }

func (s Style) stroke() draw.LineStyle {
	switch s.Line {
	case Dashed:
		return draw.LineStyle{Color: s.Colour, Width: 1, Dashes: []vg.Length{4, 2.5}}
	case Dotted:
		return draw.LineStyle{Color: s.Colour, Width: 1, Dashes: []vg.Length{1, 2}}
	case DashDotted:
		return draw.LineStyle{Color: s.Colour, Width: 1, Dashes: []vg.Length{7, 2, 1, 2}}
	case Faint:
		return draw.LineStyle{Color: s.pale(0x58), Width: 0.7}
	}
	return draw.LineStyle{Color: s.Colour, Width: 1.3}
}

func (s Style) pale(alpha uint8) color.NRGBA {
	return color.NRGBA{s.Colour.R, s.Colour.G, s.Colour.B, alpha}
}

func (s Style) mark(c draw.Canvas, at vg.Point) {
	if s.Shape != nil {
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: s.Colour, Radius: 2.6, Shape: s.Shape}, at)
	}
}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: Ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

// Chart is one figure.
type Chart struct {
	X, Y Axis
	// Wide doubles the figure's width.
	Wide   bool
	layers []plot.Plotter
	legend []legendEntry
}

type legendEntry struct {
	label string
	style Style
}

// Legend adds an entry to the legend, unless it is there.
func (ch *Chart) Legend(label string, s Style) {
	for _, e := range ch.legend {
		if e.label == label {
			return
		}
	}
	ch.legend = append(ch.legend, legendEntry{label, s})
}

// Empty reports whether there is nothing to draw.
func (ch *Chart) Empty() bool { return !ch.X.seen || !ch.Y.seen }

func (ch *Chart) width() vg.Length {
	if ch.Wide {
		return 2 * width
	}
	return width
}

func (ch *Chart) draw(c draw.Canvas) {
	fill(c, color.White, c.Min, c.Max)
	c = draw.Crop(c, margin, -2*margin, margin, -margin)
	p := plot.New()
	p.BackgroundColor = nil
	ch.X.apply(&p.X, c.Size().X, true)
	ch.Y.apply(&p.Y, c.Size().Y, false)
	lowX, highX, lowY, highY := p.X.Min, p.X.Max, p.Y.Min, p.Y.Max
	if ch.Y.Levels == nil && !ch.Y.Hidden {
		p.Add(gridLines{})
	}
	p.Add(ch.layers...)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = lowX, highX, lowY, highY
	c = draw.Crop(c, 0, 0, 0, -ch.drawLegend(c))
	p.Draw(drawSideLabel(c, p))
}

// drawSideLabel takes the vertical axis's label from gonum, which makes room for
// it in the wrong place on a logarithmic axis, and returns the space that is left.
func drawSideLabel(c draw.Canvas, p *plot.Plot) draw.Canvas {
	if p.Y.Label.Text == "" {
		return c
	}
	const belowPlot = 30
	style := textStyle(fontSize)
	style.Rotation, style.XAlign, style.YAlign = math.Pi/2, draw.XCenter, draw.YTop
	c.FillText(style, vg.Point{X: c.Min.X, Y: c.Center().Y + belowPlot/2}, p.Y.Label.Text)
	p.Y.Label.Text = ""
	return draw.Crop(c, fontSize+margin, 0, 0, 0)
}

// drawLegend lets the entries flow along the top, and returns their height.
func (ch *Chart) drawLegend(c draw.Canvas) vg.Length {
	if len(ch.legend) == 0 {
		return margin
	}
	style := textStyle(fontSize - 1)
	style.YAlign = draw.YCenter
	at := vg.Point{X: c.Min.X, Y: c.Max.Y - legendRow/2}
	for _, e := range ch.legend {
		length := legendMark + 3 + style.Width(e.label)
		if at.X > c.Min.X && at.X+length > c.Max.X {
			at = vg.Point{X: c.Min.X, Y: at.Y - legendRow}
		}
		if e.style.Line != NoLine {
			c.StrokeLine2(e.style.stroke(), at.X, at.Y, at.X+legendMark, at.Y)
		}
		e.style.mark(c, at.Add(vg.Point{X: legendMark / 2}))
		c.FillText(style, at.Add(vg.Point{X: legendMark + 3, Y: 1}), e.label)
		at.X += length + 9
	}
	return c.Max.Y - at.Y + legendRow
}

// SVG returns the figure as an svg element, with all text escaped.
func (ch *Chart) SVG() []byte {
	canvas := vgsvg.New(ch.width(), height)
	ch.draw(draw.New(canvas))
	var out bytes.Buffer
	_, _ = canvas.WriteTo(&out) // a buffer takes everything
	_, element, _ := bytes.Cut(out.Bytes(), []byte("<svg"))
	svg := append([]byte("<svg"), element...)
	svg = bytes.ReplaceAll(svg, []byte(`href="data:image/jpg;`), []byte(`href="data:image/png;`)) // vgsvg misnames its PNGs
	// Arial and Helvetica have the widths that the layout was measured with.
	return bytes.ReplaceAll(svg, []byte("font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal"),
		[]byte("font-family:Liberation Sans,Arial,Helvetica,sans-serif"))
}

// WritePDF writes the figure as a page of its own size.
func (ch *Chart) WritePDF(w io.Writer) error {
	canvas := vgpdf.New(ch.width(), height)
	ch.draw(draw.New(outlined{canvas}))
	_, err := canvas.WriteTo(w)
	return err
}
