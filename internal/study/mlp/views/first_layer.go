package views

import (
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// widthAxis is the swept parameter that sets r, or nil.
func widthAxis(s *report.Section) *report.Axis { return s.Axes.Varying(mlp.Components, mlp.Variance) }

// methodAxis has a place for each leader.
func methodAxis(s *report.Section) chart.Axis {
	axis := chart.Axis{Label: "method"}
	for _, c := range s.Leaders {
		axis.Levels = append(axis.Levels, c.Method)
	}
	return axis
}

// heatMap shows the metric by the first layer's width and the length of its freeze.
func heatMap(s *report.Section) []report.Figure {
	freeze := s.Axes.Varying(mlp.Freeze)
	width := widthAxis(s)
	if freeze == nil || width == nil || s.Spec.Scattered() {
		return nil
	}
	return report.HeatMapOf(s, freeze, width)
}

func driftFigure(s *report.Section) []report.Figure {
	ch := &chart.Chart{X: methodAxis(s), Y: report.MetricAxis("mean principal angle (degrees)", "principal_angle_deg")}
	for i, c := range s.Leaders {
		angle := c.MeanAt(float64(i), "principal_angle_deg")
		ch.Add(chart.Series{Style: c.Style().Marks(), Points: []chart.Point{angle}})
	}
	return []report.Figure{{
		Chart: ch, Name: "drift", Title: "Drift of the first layer",
		Caption: "How far training turned the space that the first layer spans." + report.IntervalsNote(s, "Bars") + report.LeadersNote(s),
	}}
}
