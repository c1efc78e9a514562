package chart

import (
	"fmt"
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// printScale makes the labels of axes 8 points high, and the smallest text 7.2, which journals accept.
const printScale = 0.8

// ParseWidth returns the points in "column", "page", or a length with its unit.
func ParseWidth(text string) (float64, error) {
	// These are usual in a journal with two columns.
	named := map[string]vg.Length{"column": 85 * vg.Millimeter, "page": 175 * vg.Millimeter}
	if width, ok := named[text]; ok {
		return width.Points(), nil
	}
	width, err := vg.ParseLength(text)
	hasUnit := strings.TrimRight(text, "0123456789.") == text
	inRange := width >= 50*vg.Millimeter && width <= 500*vg.Millimeter
	if err != nil || !hasUnit || !inRange {
		return 0, fmt.Errorf("%q is no width; give column, page, or from 50mm to 500mm in mm, cm, in or pt", text)
	}
	return width.Points(), nil
}

// PrintAt lays the figure out for print at a width in points, or with 0 for a screen.
// The type has one size at any width. So a figure with many labels stays wider, and then fits is false.
func (ch *Chart) PrintAt(points float64) (fits bool) {
	ch.printWidth = vg.Length(points)
	return points == 0 || ch.leastWidth() <= ch.printWidth/printScale
}

// height is in the units of width. In print, neither a long legend nor many categories take from the plot's room.
func (ch *Chart) height() vg.Length {
	if ch.printWidth == 0 {
		return height
	}
	const least, most = 180, 280
	_, legend := ch.flowLegend(ch.width() - 3*margin)
	levels := vg.Length(len(ch.Y.Levels))*(fontSize+3) + otherAxis + 2*margin
	return legend + min(max(0.62*ch.width(), least, levels), most)
}

func (ch *Chart) scale() vg.Length {
	if ch.printWidth == 0 {
		return 1
	}
	return printScale
}

func (ch *Chart) pageSize() (width, height vg.Length) {
	return ch.scale() * ch.width(), ch.scale() * ch.height()
}

// drawOn takes a canvas of pageSize.
func (ch *Chart) drawOn(canvas vg.Canvas) {
	canvas.Push()
	defer canvas.Pop()
	if scale := float64(ch.scale()); scale != 1 {
		canvas.Scale(scale, scale)
	}
	ch.draw(draw.NewCanvas(canvas, ch.width(), ch.height()))
}

// wrap breaks a label between words, into lines of at most some length.
func wrap(label string, style text.Style, length vg.Length) string {
	var lines []string
	for i, word := range strings.Split(label, " ") {
		if i > 0 && style.Width(lines[len(lines)-1]+" "+word) <= length {
			lines[len(lines)-1] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
