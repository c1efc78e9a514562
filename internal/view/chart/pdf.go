package chart

import (
	"image/color"
	"strings"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// outlined draws text beyond ASCII, such as ² and °, as shapes. vgpdf would
// garble it, since it writes UTF-8 into a font of one byte a letter.
type outlined struct{ *vgpdf.Canvas }

// SetColor undoes the premultiplied alpha that vgpdf would take for a darker colour.
func (o outlined) SetColor(c color.Color) {
	if plain, ok := c.(color.NRGBA); ok {
		c = color.RGBA(plain)
	}
	o.Canvas.SetColor(c)
}

func (o outlined) FillString(face font.Face, at vg.Point, text string) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		o.Canvas.FillString(face, at, text)
		return
	}
	const unitsPerEm = 1024
	point := func(p fixed.Point26_6) vg.Point {
		scale := face.Font.Size / unitsPerEm / 64
		return vg.Point{X: at.X + vg.Length(p.X)*scale, Y: at.Y - vg.Length(p.Y)*scale}
	}
	var buffer sfnt.Buffer
	var path vg.Path
	for _, r := range text {
		glyph, _ := face.Face.GlyphIndex(&buffer, r) // the missing glyph stands in
		segments, _ := face.Face.LoadGlyph(&buffer, glyph, fixed.I(unitsPerEm), nil)
		var pen vg.Point
		for _, s := range segments {
			first := point(s.Args[0])
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(first)
				pen = first
			case sfnt.SegmentOpQuadTo: // as a cubic, which is all that PDF has
				end := point(s.Args[1])
				path.CubeTo(pen.Add(first.Sub(pen).Scale(2.0/3)), end.Add(first.Sub(end).Scale(2.0/3)), end)
				pen = end
			default:
				path.Line(first)
				pen = first
			}
		}
		at.X += face.Width(string(r))
	}
	o.Fill(path)
}
