// Package chart draws figures with gonum/plot, in one style, as SVG and PDF.
// A legend stands above the axes, so that it covers no data.
package chart

import (
	"bytes"
	"image/color"
	"io"
	"math"
	"strings"

	"gonum.org/v1/plot"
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

	smallestFont = fontSize - 1
)

// Chart is one figure.
type Chart struct {
	X, Y Axis
	// Wide doubles the figure's width.
	Wide bool
	// AllLevels widens the figure until every category across it has its label.
	AllLevels bool

	// printWidth is set by PrintAt.
	printWidth vg.Length

	layers []plot.Plotter
	legend []legendEntry
	// marks says what the layers draw, for a browser to draw it again.
	marks []Mark
}

// Empty reports whether there is nothing to draw.
func (ch *Chart) Empty() bool { return !ch.X.seen || !ch.Y.seen }

// width is in the units that the figure is laid out in, which in print are smaller than points.
func (ch *Chart) width() vg.Length {
	if ch.printWidth > 0 {
		return max(ch.printWidth/printScale, ch.leastWidth())
	}
	if ch.Wide {
		return 2 * width
	}
	return max(width, ch.leastWidth())
}

// leastWidth is the room that the categories need, where each must have its label.
func (ch *Chart) leastWidth() vg.Length {
	if ch.Wide {
		return 1.5 * width
	}
	if ch.AllLevels {
		const leastColumn = 56 // which has room for a Note
		column := max(leastColumn, levelWidth(ch.across().Levels))
		needed := column*vg.Length(len(ch.X.Levels)) + otherAxis + 3*margin
		return needed + 1
	}
	return 0
}

// across returns the horizontal axis as it is drawn. With AllLevels, long labels take two lines.
func (ch *Chart) across() *Axis {
	axis := ch.X
	if ch.AllLevels {
		axis.Levels = nil
		for _, level := range ch.X.Levels {
			axis.Levels = append(axis.Levels, inTwoLines(level))
		}
	}
	return &axis
}

// LegibleWidth is the width in pixels at which the smallest text is 11 pixels high.
// It is 0 for a figure of the usual width, which a page has room for.
func (ch *Chart) LegibleWidth() int {
	const legible = 11
	if ch.width() == width {
		return 0
	}
	return int(math.Ceil(float64(ch.width()) * legible / smallestFont))
}

func (ch *Chart) draw(c draw.Canvas) {
	fill(c, color.White, c.Min, c.Max)
	c = draw.Crop(c, margin, -2*margin, margin, -margin)
	p := plot.New()
	p.BackgroundColor = nil
	legendHeight := ch.drawLegend(c)
	c = draw.Crop(c, 0, 0, 0, -legendHeight)
	ch.across().apply(&p.X, c.Size().X, true)
	ch.Y.apply(&p.Y, c.Size().Y+min(legendHeight, 2*legendRow), false)
	p.X.Label.Text = wrap(p.X.Label.Text, textStyle(fontSize), c.Size().X-otherAxis/2)
	// Adding a plotter may widen the axes, so their limits are put back afterwards.
	lowX, highX := p.X.Min, p.X.Max
	lowY, highY := p.Y.Min, p.Y.Max
	if ch.Y.Levels == nil && !ch.Y.Hidden {
		p.Add(gridLines{})
	}
	p.Add(ch.layers...)
	p.X.Min, p.X.Max = lowX, highX
	p.Y.Min, p.Y.Max = lowY, highY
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
	style.Rotation = math.Pi / 2
	style.XAlign = draw.XCenter
	style.YAlign = draw.YTop
	label := wrap(p.Y.Label.Text, style, c.Size().Y-belowPlot)
	c.FillText(style, vg.Point{X: c.Min.X, Y: c.Center().Y + belowPlot/2}, label)
	p.Y.Label.Text = ""
	furtherLines := vg.Length(strings.Count(label, "\n"))
	return draw.Crop(c, fontSize+margin+furtherLines*(fontSize+2), 0, 0, 0)
}

// SVG returns the figure as an svg element, with all text escaped.
func (ch *Chart) SVG() []byte {
	canvas := vgsvg.New(ch.pageSize())
	ch.drawOn(canvas)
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
	canvas := vgpdf.New(ch.pageSize())
	ch.drawOn(outlined{canvas})
	_, err := canvas.WriteTo(w)
	return err
}
