package chart

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	raising  = color.NRGBA{0xb2, 0x18, 0x2b, 0xff}
	lowering = color.NRGBA{0x21, 0x66, 0xac, 0xff}
)

// Signed returns the style of a value that raises or lowers something.
func Signed(x float64) Style {
	if x < 0 {
		return Style{Colour: lowering}
	}
	return Style{Colour: raising}
}

// Tile is a small picture with a label under it. Its pixels are shaded by sign
// and size, or with Grey, from black to white.
type Tile struct {
	Label  string
	Pixels [][]float64
	Grey   bool
}

// Tiles fills the chart with two rows of pictures, each on its own scale.
func (ch *Chart) Tiles(tiles []Tile) {
	columns := (len(tiles) + 1) / 2
	if len(tiles) == 2 && !tiles[0].Grey {
		columns = 2
	}
	rows := (len(tiles) + columns - 1) / columns
	ch.X = Axis{Hidden: true, Levels: make([]string, columns), seen: true}
	ch.Y = Axis{Hidden: true, Levels: make([]string, rows), seen: true}
	ch.layers = append(ch.layers, layer(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for i, t := range tiles {
			x := float64(i % columns)
			y := float64(rows - 1 - i/columns)
			t.draw(c, vg.Rectangle{Min: at(x-0.5, y-0.5), Max: at(x+0.5, y+0.5)})
		}
	}))
}

func (t Tile) draw(c draw.Canvas, cell vg.Rectangle) {
	across := vg.Length(len(t.Pixels[0]))
	down := vg.Length(len(t.Pixels))
	side := min((cell.Size().X-margin)/across, (cell.Size().Y-legendRow-margin)/down)
	centre := cell.Min.Add(cell.Max).Scale(0.5).Add(vg.Point{Y: legendRow / 2})
	half := vg.Point{X: side * across / 2, Y: side * down / 2}
	rim := half.Add(vg.Point{X: 0.5, Y: 0.5})
	fill(c, rule, centre.Sub(rim), centre.Add(rim))
	c.DrawImage(vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}, t.image())
	style := textStyle(fontSize - 1)
	style.XAlign = draw.XCenter
	style.YAlign = draw.YTop
	c.FillText(style, centre.Sub(vg.Point{Y: half.Y + 2}), t.Label)
}

// image repeats each pixel, since viewers blur a small picture that they enlarge.
func (t Tile) image() image.Image {
	const wanted = 160
	across := len(t.Pixels[0])
	down := len(t.Pixels)
	all := slices.Concat(t.Pixels...)
	slices.Sort(all)
	// A few extreme pixels would leave the others blank.
	low := all[len(all)/200]
	high := all[len(all)-1-len(all)/200]
	repeat := max(1, wanted/max(across, down))
	picture := image.NewNRGBA(image.Rect(0, 0, across*repeat, down*repeat))
	for y := range down * repeat {
		for x := range across * repeat {
			value := t.Pixels[y/repeat][x/repeat]
			towards := Signed(value).Colour
			depth := math.Abs(value) / max(high, -low, 1e-300)
			if t.Grey {
				towards = color.NRGBA{A: 0xff}
				depth = (high - value) / max(high-low, 1e-300)
			}
			mix := func(full uint8) uint8 { return uint8(0xff - min(max(depth, 0), 1)*float64(0xff-full)) }
			picture.SetNRGBA(x, y, color.NRGBA{mix(towards.R), mix(towards.G), mix(towards.B), 0xff})
		}
	}
	return picture
}
