package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Heat fills the cell at each pair of levels by values[y][x], darker where it is
// better. A NaN leaves its cell empty. configs has the id of each cell's configuration, or is nil.
func (ch *Chart) Heat(values [][]float64, configs [][]string, higherIsBetter bool) {
	var scale Axis
	for _, value := range slices.Concat(values...) {
		scale.include(value)
	}
	ch.X.seen, ch.Y.seen = scale.seen, scale.seen
	depth := func(value float64) float64 {
		worst := scale.high
		if higherIsBetter {
			worst = scale.low
		}
		return math.Abs(value-worst) / max(scale.high-scale.low, 1e-12)
	}
	for _, value := range []float64{scale.low, (scale.low + scale.high) / 2, scale.high} {
		ch.Legend(Number(value, 3), Style{Colour: shade(depth(value)), Shape: swatch{}})
	}
	ch.recordCells(values, configs, scale, depth)
	ch.layers = append(ch.layers, layer(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for i, row := range values {
			for j, value := range row {
				if scale.fits(value) {
					x := float64(j)
					y := float64(i)
					drawCell(c, at(x-0.5, y-0.5), at(x+0.5, y+0.5), depth(value), Number(value, 3))
				}
			}
		}
	}))
}

func drawCell(c draw.Canvas, from, to vg.Point, depth float64, label string) {
	fill(c, shade(depth), from, to)
	style := textStyle(fontSize - 1)
	style.XAlign = draw.XCenter
	style.YAlign = draw.YCenter
	if depth > 0.5 {
		style.Color = color.White
	}
	if size := to.Sub(from); size.X > style.Width("0.000")+4 && size.X > style.Width(label)+2 && size.Y > fontSize {
		c.FillText(style, from.Add(to).Scale(0.5), label)
	}
}

// shade runs from pale to dark in one hue that no series has.
func shade(depth float64) color.NRGBA {
	mix := func(pale, dark float64) uint8 { return uint8(pale + depth*(dark-pale)) }
	return color.NRGBA{mix(0xee, 0x3f), mix(0xec, 0x1f), mix(0xf5, 0x7d), 0xff}
}

type swatch struct{}

func (swatch) DrawGlyph(c *draw.Canvas, s draw.GlyphStyle, at vg.Point) {
	fill(*c, s.Color, at.Add(vg.Point{X: -8, Y: -4.5}), at.Add(vg.Point{X: 8, Y: 4.5}))
}
