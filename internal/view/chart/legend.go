package chart

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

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

// flowLegend lets the entries flow along rows of some length. It returns where each starts, from the top left, and their height.
func (ch *Chart) flowLegend(length vg.Length) (starts []vg.Point, height vg.Length) {
	if len(ch.legend) == 0 {
		return nil, margin
	}
	const gap = 9
	at := vg.Point{Y: -legendRow / 2}
	for _, e := range ch.legend {
		needed := e.style.sampleLength() + 3 + textStyle(smallestFont).Width(e.label)
		if at.X > 0 && at.X+needed > length {
			at = vg.Point{Y: at.Y - legendRow}
		}
		starts = append(starts, at)
		at.X += needed + gap
	}
	return starts, legendRow - at.Y
}

// sampleLength leaves room for a line's dashes on both sides of its marker.
func (s Style) sampleLength() vg.Length {
	if s.marker != nil {
		return 1.6 * legendMark
	}
	return legendMark
}

// drawLegend draws the entries along the top, and returns their height.
func (ch *Chart) drawLegend(c draw.Canvas) vg.Length {
	style := textStyle(smallestFont)
	style.YAlign = draw.YCenter
	starts, height := ch.flowLegend(c.Size().X)
	for i, e := range ch.legend {
		at := starts[i].Add(vg.Point{X: c.Min.X, Y: c.Max.Y})
		length := e.style.sampleLength()
		if e.style.Line != noLine {
			c.StrokeLine2(e.style.stroke(), at.X, at.Y, at.X+length, at.Y)
		}
		middle := at.Add(vg.Point{X: length / 2})
		e.style.mark(c, e.style.Shape, middle)
		e.style.mark(c, e.style.marker, middle)
		c.FillText(style, at.Add(vg.Point{X: length + 3, Y: 1}), e.label)
	}
	return height
}
