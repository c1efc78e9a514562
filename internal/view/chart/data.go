package chart

import (
	"math"
	"slices"
)

// Data is a chart as numbers, which the dashboard draws at its own size and in its own theme.
type Data struct {
	X      AxisData `json:"x"`
	Y      AxisData `json:"y"`
	Legend []Mark   `json:"legend" doc:"Marks without points"`
	Marks  []Mark   `json:"marks"`
}

// AxisData is an Axis with its limits.
type AxisData struct {
	Label   string   `json:"label"`
	Low     float64  `json:"low"`
	High    float64  `json:"high"`
	Log     bool     `json:"log,omitempty"`
	Whole   bool     `json:"whole,omitempty"`
	Seconds bool     `json:"seconds,omitempty" doc:"The values are lengths of time, in seconds"`
	Levels  []string `json:"levels,omitempty" doc:"Categories, which stand at 0, 1, 2 and so on"`
}

// Mark is some points that are drawn in one way.
type Mark struct {
	Kind  string `json:"kind" enum:"series,vertical,horizontal,bars,cells,spans"`
	Label string `json:"label,omitempty"`
	// Colour and Shape count from 1 in the palette.
	Colour int     `json:"colour" doc:"From 1 in the palette; 0 is ink and -1 grey"`
	Shape  int     `json:"shape,omitempty" doc:"From 1; without one, intervals are a band"`
	Marker int     `json:"marker,omitempty" doc:"A shape for the points that are marked, on a line without one"`
	Line   string  `json:"line,omitempty" enum:"solid,dashed,dotted,dash-dotted,faint"`
	Shift  float64 `json:"shift,omitempty" doc:"Pixels sideways, which keep bars apart"`
	Points []Datum `json:"points"`
}

// Datum is a Point that JSON can carry.
type Datum struct {
	X      float64  `json:"x"`
	Y      float64  `json:"y"`
	Low    *float64 `json:"low,omitempty" doc:"With high, an interval, or the edges of a bar"`
	High   *float64 `json:"high,omitempty"`
	Value  *float64 `json:"value,omitempty" doc:"A cell's value, or the x at which a span ends"`
	Depth  float64  `json:"depth,omitempty" doc:"A cell's shade, from 0 for the worst to 1 for the best"`
	Marked bool     `json:"marked,omitempty"`
	Config string   `json:"config_id,omitempty"`
	Trial  string   `json:"trial_id,omitempty"`
}

var lineNames = map[Line]string{Solid: "solid", Dashed: "dashed", Dotted: "dotted", DashDotted: "dash-dotted", Faint: "faint"}

// Data returns the chart's numbers. It has no marks if the chart holds only pictures.
func (ch *Chart) Data() Data {
	d := Data{X: ch.X.data(), Y: ch.Y.data(), Marks: ch.marks}
	if ch.IsHeatMap() { // whose cells carry their own numbers
		return d
	}
	for _, e := range ch.legend {
		entry := newMark("series", e.style)
		entry.Label = e.label
		d.Legend = append(d.Legend, entry)
	}
	return d
}

// IsHeatMap reports whether the chart has cells.
func (ch *Chart) IsHeatMap() bool {
	return slices.ContainsFunc(ch.marks, func(m Mark) bool { return m.Kind == "cells" })
}

func (a *Axis) data() AxisData {
	a = a.scaled()
	low, high := a.limits()
	return AxisData{Label: a.Label, Low: low, High: high, Log: a.Log, Whole: a.Whole, Seconds: a.Seconds, Levels: a.Levels}
}

func newMark(kind string, s Style, points ...Point) Mark {
	m := Mark{Kind: kind, Colour: 1 + slices.Index(colours, s.Colour), Line: lineNames[s.Line]}
	if s.Colour == Muted().Colour {
		m.Colour = -1
	}
	if s.Shape != nil {
		m.Shape = 1 + slices.Index(shapes, s.Shape)
	}
	if s.Shape != nil && m.Shape == 0 { // a cross or a swatch
		m.Shape = 1 + len(shapes)
	}
	m.Marker = 1 + slices.Index(shapes, s.marker)
	for _, p := range points {
		datum := Datum{X: p.X, Y: p.Y, Config: p.Config}
		if p.bounded() && !math.IsInf(p.High-p.Low, 0) {
			datum.Low = &p.Low
			datum.High = &p.High
		}
		m.Points = append(m.Points, datum)
	}
	return m
}

func seriesMark(s Series) Mark {
	m := newMark("series", s.Style, s.Points...)
	m.Label = s.Label
	m.Shift = s.Shift
	for _, i := range s.markedPoints() {
		m.Points[i].Marked = true
	}
	return m
}

func (ch *Chart) record(kind string, s Style, p Point) {
	if !math.IsNaN(p.X+p.Y) && !math.IsInf(p.X+p.Y, 0) {
		ch.marks = append(ch.marks, newMark(kind, s, p))
	}
}

func (ch *Chart) recordCells(values [][]float64, configs [][]string, scale Axis, depth func(float64) float64) {
	cells := Mark{Kind: "cells"}
	for y, row := range values {
		for x, value := range row {
			if !scale.fits(value) {
				continue
			}
			cell := Datum{X: float64(x), Y: float64(y), Value: &value, Depth: depth(value)}
			if configs != nil {
				cell.Config = configs[y][x]
			}
			cells.Points = append(cells.Points, cell)
		}
	}
	ch.marks = append(ch.marks, cells)
}
