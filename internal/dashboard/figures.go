package dashboard

import (
	"context"
	"fmt"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

type figure struct {
	Name    string       `json:"name"`
	Title   string       `json:"title"`
	Caption string       `json:"caption"`
	Topic   report.Topic `json:"topic"`
	Wide    bool         `json:"wide"`
	chart.Data
}

// A browser gets at most this many points of one series.
const mostPoints = 1000

// figuresOf leaves out those with nothing that a browser could draw.
func figuresOf(figures ...report.Figure) (drawn []figure) {
	for _, f := range figures {
		if f.Chart == nil || f.Chart.Empty() {
			continue
		}
		data := f.Chart.Data()
		if len(data.Marks) == 0 {
			continue
		}
		data.Marks = slices.Clone(data.Marks)
		thinned := false
		for i, mark := range data.Marks {
			if mark.Kind == "series" && len(mark.Points) > mostPoints {
				data.Marks[i].Points = evenly(mark.Points, mostPoints)
				thinned = true
			}
		}
		if thinned {
			f.Caption += fmt.Sprintf(" At most %d marks of a kind are drawn.", mostPoints)
		}
		drawn = append(drawn, figure{Name: f.Name, Title: f.Title, Caption: f.Caption, Topic: f.Topic, Wide: f.Chart.Wide, Data: data})
	}
	return drawn
}

// evenly returns at most some items, with the first and the last among them.
func evenly[T any](all []T, most int) []T {
	if len(all) <= most {
		return all
	}
	some := make([]T, most)
	for i := range some {
		some[i] = all[i*(len(all)-1)/(most-1)]
	}
	return some
}

type figuresRequest struct {
	Selecting
	Across string `query:"across" doc:"With up, the parameters of a heat map in place of the report's"`
	Up     string `query:"up"`
}

func (s *Server) figures(ctx context.Context, o *openRun, in *figuresRequest) ([]figure, error) {
	r, section, err := o.section(ctx, in.Selecting)
	if section == nil || len(section.Configs) == 0 {
		return nil, err
	}
	// Parallel coordinates and curves have requests of their own, which take more choices.
	figures := slices.DeleteFunc(r.Figures(section), func(f report.Figure) bool {
		return f.Topic == report.TopicParallel || f.Topic == report.TopicCurves
	})
	if in.Across == "" || in.Up == "" {
		return figuresOf(figures...), nil
	}
	if in.Across == in.Up {
		return nil, huma.Error400BadRequest("a heat map needs two different parameters")
	}
	figures = slices.DeleteFunc(figures, func(f report.Figure) bool { return f.Name == "heat-map" })
	across := sweptAxis(section, in.Across)
	up := sweptAxis(section, in.Up)
	if across != nil && up != nil { // the selection may lack one
		figures = append(report.HeatMapOf(section, across, up), figures...)
	}
	return figuresOf(figures...), nil
}

func sweptAxis(s *report.Section, column string) *report.Axis {
	for _, axis := range s.Swept {
		if axis.Column() == column {
			return axis
		}
	}
	return nil
}
