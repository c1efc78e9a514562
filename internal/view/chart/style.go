package chart

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	// ink is the colour of text and of marks that belong to no series.
	ink  = color.NRGBA{0x33, 0x33, 0x33, 0xff}
	rule = color.NRGBA{0xe4, 0xe4, 0xe4, 0xff}
)

// Okabe and Ito's colours, which readers with any common colour blindness can
// tell apart. Each has a shape of its own as well.
var (
	colours = []color.NRGBA{
		{0x00, 0x72, 0xb2, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x00, 0x9e, 0x73, 0xff},
		{0xe6, 0x9f, 0x00, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
		// Four darker ones, so that ten methods need share none.
		{0x33, 0x22, 0x88, 0xff}, {0x99, 0x99, 0x33, 0xff}, {0x88, 0x22, 0x55, 0xff}, {0x6b, 0x44, 0x23, 0xff},
	}
	shapes = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.PyramidGlyph{}, draw.BoxGlyph{}, draw.RingGlyph{}, draw.TriangleGlyph{}, draw.SquareGlyph{}}
)

// Style is how a series looks.
type Style struct {
	Colour color.NRGBA
	Shape  draw.GlyphDrawer // nil for no marks
	Line   Line

	// number counts from 1 among the Numbered styles. marker, if set, stands at a few points of a line without marks.
	number int
	marker draw.GlyphDrawer
}

// Line is a kind of line.
type Line int

// The kinds of line.
const (
	noLine Line = iota
	Solid
	Dashed
	Dotted
	DashDotted
	Faint
)

// Numbered returns the i-th style of the palette. A colour that comes again has another shape.
func Numbered(i int) Style {
	return Style{Colour: colours[i%len(colours)], Shape: shapes[(i+i/len(colours))%len(shapes)], Line: Solid, number: i + 1}
}

var patterns = []Line{Solid, Dashed, DashDotted, Dotted}

// distinct gives a numbered line without marks its own dashes and a few markers, so that it can be told from the others in grey.
func (s Style) distinct() Style {
	if s.number == 0 || s.Shape != nil || s.Line == noLine || s.Line == Faint {
		return s
	}
	s.marker = Numbered(s.number - 1).Shape
	if s.Line == Solid {
		s.Line = patterns[(s.number-1)%len(patterns)]
	}
	return s
}

// Plain returns an inked line without marks.
func Plain(l Line) Style { return Style{Colour: ink, Line: l} }

// Crosses returns inked marks that no numbered style has.
func Crosses() Style { return Style{Colour: ink, Shape: draw.CrossGlyph{}} }

// Bare returns the style as a line without marks.
func (s Style) Bare(l Line) Style { return Style{Colour: s.Colour, Line: l, number: s.number} }

// Marks returns the style as marks without a line.
func (s Style) Marks() Style { return Style{Colour: s.Colour, Shape: s.Shape} }

func (s Style) stroke() draw.LineStyle {
	const ofSeries = 1.3
	width := vg.Length(1)
	if s.marker != nil { // a series, and no guide line
		width = ofSeries
	}
	switch s.Line {
	case Dashed:
		return draw.LineStyle{Color: s.Colour, Width: width, Dashes: []vg.Length{4, 2.5}}
	case Dotted:
		return draw.LineStyle{Color: s.Colour, Width: width, Dashes: []vg.Length{1, 2}}
	case DashDotted:
		return draw.LineStyle{Color: s.Colour, Width: width, Dashes: []vg.Length{7, 2, 1, 2}}
	case Faint:
		return draw.LineStyle{Color: s.pale(0x58), Width: 0.7}
	}
	return draw.LineStyle{Color: s.Colour, Width: ofSeries}
}

func (s Style) pale(alpha uint8) color.NRGBA {
	return color.NRGBA{s.Colour.R, s.Colour.G, s.Colour.B, alpha}
}

func (s Style) mark(c draw.Canvas, shape draw.GlyphDrawer, at vg.Point) {
	if shape != nil {
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: s.Colour, Radius: 2.6, Shape: shape}, at)
	}
}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}

// Muted returns the style of bars that stand beside those of a series.
func Muted() Style { return Style{Colour: color.NRGBA{0x99, 0x99, 0x99, 0xff}} }

// Swatch returns the style as a patch of colour, for the legend of bars.
func (s Style) Swatch() Style { return Style{Colour: s.Colour, Shape: swatch{}} }
