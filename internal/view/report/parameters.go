package report

import (
	"strings"

	"github.com/pcsweep/pcsweep/internal/view/chart"
)

// ParameterFigures shows the metric against each swept parameter.
func ParameterFigures(s *Section) (figures []Figure) {
	for _, axis := range s.Swept {
		ch := &chart.Chart{X: axis.ChartAxis(), Y: s.MetricAxis()}
		var caption string
		if s.Spec.Scattered() {
			caption = drawCandidatesBy(ch, s, axis)
		} else {
			caption = drawMetricAlong(ch, s, axis)
		}
		figures = append(figures, Figure{
			Chart:   ch,
			Name:    "metric-by-" + axis.fileWord(),
			Title:   Capital(Words(s.Spec.Metric)) + " against " + Words(axis.Name),
			Caption: caption,
			Topic:   TopicParameters,
		})
	}
	return figures
}

func (a *Axis) fileWord() string { return FileWord(unsafeInFileName.ReplaceAllString(a.Name, "-")) }

func drawMetricAlong(ch *chart.Chart, s *Section, axis *Axis) (caption string) {
	slice := SliceOf(s, axis)
	slice.Draw(ch, func(c *Config) chart.Point { return c.MeanAt(axis.Position(c), s.Spec.Metric) })
	shape := "Bars"
	if axis.Numeric() && len(axis.Values) > mostMarks {
		shape = "Bands"
	}
	return strings.TrimSpace(IntervalsNote(s, shape) + slice.Note)
}

// Measure is something besides the metric that a study knows of each configuration, such as its bias or its running time.
type Measure struct {
	// Name starts the names of its figures, and Words is what sentences call it.
	Name, Words string
	Axis        chart.Axis
	Topic       Topic
	// Value is NaN where it is not known.
	Value func(*Config) float64
	// Note ends its captions. It is empty or starts with a space.
	Note string
}

// TimeMeasure is the running time of a configuration's trials.
func TimeMeasure(label string, seconds func(*Config) float64, note string) Measure {
	return Measure{Name: "time", Words: "running time", Axis: TimeAxis(label), Topic: TopicTime, Value: seconds, Note: note}
}

// MeasureFigures shows each measure against each of some parameters. Those of one parameter follow each other.
func MeasureFigures(s *Section, axes Axes, measures []Measure) (figures []Figure) {
	for _, axis := range axes {
		slice := SliceOf(s, axis)
		for _, m := range measures {
			ch := &chart.Chart{X: axis.ChartAxis(), Y: m.Axis}
			slice.Draw(ch, func(c *Config) chart.Point { return c.At(axis.Position(c), m.Value(c)) })
			figures = append(figures, Figure{
				Chart:   ch,
				Name:    m.Name + "-by-" + axis.fileWord(),
				Title:   Capital(m.Words) + " against " + Words(axis.Name),
				Caption: strings.TrimSpace(slice.Note + m.Note),
				Topic:   m.Topic,
			})
		}
	}
	return figures
}
