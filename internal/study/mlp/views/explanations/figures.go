package explanations

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
	"github.com/pcsweep/pcsweep/pcacore/explain"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

const topShown = 10

// Figures show each method by its preferred explainer, and the best method by all.
func (r Report) Figures(s *report.Section) (figures []report.Figure) {
	leaders := r.leaders(s)
	if leaders == nil {
		return nil
	}
	ranked := s.Configs.Where(r.has)
	best := r[ranked.Best()]
	for _, e := range leaders {
		for _, name := range explainers {
			if e.by[name] == nil || name == mlp.Indirect {
				continue
			}
			if e == best || name == e.preferred() {
				figures = append(figures, topFeatures(e, name))
				figures = append(figures, importanceImages(e, name)...)
			}
		}
	}
	withExample := ranked.Where(func(c *report.Config) bool { return r[c].example != nil }).Best()
	if withExample != nil {
		figures = append(figures, localFigure(r[withExample]))
		figures = append(figures, localImages(r[withExample])...)
	}
	for _, e := range leaders {
		figures = slices.Concat(figures, indirectAndDirect(e), componentMap(e))
	}
	if s.Info.Data.Regression { // which has no probability to fall
		return figures
	}
	return append(figures, aopcFigure(s, leaders, best.preferred()))
}

// Shorten leaves a name room beside a plot, and on one line.
func Shorten(name string) string {
	const most = 24
	runes := []rune(strings.Join(strings.Fields(name), " "))
	if len(runes) > most {
		return string(runes[:most/2]) + "…" + string(runes[len(runes)-most/2+1:])
	}
	return string(runes)
}

// topAxis returns the top features from the bottom of a plot upwards, and their axis.
func topAxis(s *report.Section, importance []float64) (features []int, axis chart.Axis) {
	features = explain.Top(importance, topShown)
	slices.Reverse(features)
	for _, j := range features {
		axis.Levels = append(axis.Levels, Shorten(s.Info.FeatureNames[j]))
	}
	return features, axis
}

func topFeatures(e *explained, explainer string) report.Figure {
	sum := e.by[explainer]
	words := wordsFor(e.Section.Info, explainer)
	features, axis := topAxis(e.Section, sum.overall)
	ch := &chart.Chart{X: chart.Axis{Label: words.importance, Zero: true}, Y: axis}
	for level, j := range features {
		ch.Span(level, sum.overall[j], 0, 1, e.Style())
	}
	over := "all classes and "
	if e.Section.Info.Data.Regression {
		over = ""
	}
	return report.Figure{
		Chart:   ch,
		Name:    "top-features-" + e.Method + "-" + explainer,
		Title:   fmt.Sprintf("Top features of %s, by %s", e.Method, words.name),
		Caption: fmt.Sprintf("The mean over %s%s of %s.", over, phrase.Count(len(sum.seeds), "seed"), e.Describe()),
	}
}

// ownClassValues returns the values of the example's i-th row for that row's class.
func (e *explained) ownClassValues(i int) []float64 {
	features := len(e.Section.Info.FeatureNames)
	classes := len(outputsOf(e.Section.Info))
	start := (i*classes + ownOutput(e.Section.Info, e.example, i)) * features
	return view.Float64s(e.example.Direct.Values[start : start+features])
}

func localFigure(e *explained) report.Figure {
	values := e.ownClassValues(0)
	sizes := make([]float64, len(values))
	for j, x := range values {
		sizes[j] = math.Abs(x)
	}
	features, axis := topAxis(e.Section, sizes)
	ch := &chart.Chart{X: chart.Axis{Label: wordsFor(e.Section.Info, e.example.Explainer).local}, Y: axis}
	for level, j := range features {
		ch.Y.Levels[level] += fmt.Sprintf(" (%+.1f)", e.example.Inputs[j])
		ch.Span(level, values[j], 0, 1, chart.Signed(values[j]))
	}
	ch.Vertical(0, chart.Plain(chart.Faint))

	info := e.Section.Info
	row := info.SourceRow(int(e.example.Rows[0]))
	class := Shorten(outputsOf(info)[ownOutput(info, e.example, 0)])
	reading := fmt.Sprintf(" and for its own class, “%s”. A bar to the right raises that class's logit.", class)
	if info.Data.Regression {
		reading = ". A bar to the right raises the prediction."
	}
	return report.Figure{
		Chart: ch, Name: "local-explanation", Title: "One row explained",
		Caption: fmt.Sprintf("%s at seed %d, on data row %d%s In brackets is the row's standardised value.", e.Describe(), e.exampleSeed, row, reading),
	}
}

func indirectAndDirect(e *explained) []report.Figure {
	direct := e.by[mlp.SHAP]
	indirect := e.by[mlp.Indirect]
	if indirect == nil {
		return nil
	}
	larger := slices.Clone(direct.overall)
	for j, x := range indirect.overall {
		larger[j] = max(larger[j], x)
	}
	features, axis := topAxis(e.Section, larger)
	ch := &chart.Chart{X: chart.Axis{Label: wordsFor(e.Section.Info, mlp.SHAP).importance, Zero: true}, Y: axis}
	ch.Legend("direct", e.Style().Swatch())
	ch.Legend("through components (approximate)", chart.Muted().Swatch())
	for level, j := range features {
		ch.Span(level, direct.overall[j], 0, 2, e.Style())
		ch.Span(level, indirect.overall[j], 1, 2, chart.Muted())
	}
	return []report.Figure{{
		Chart: ch, Name: "indirect-and-direct", Title: "Indirect beside direct, for " + e.Method,
		Caption: fmt.Sprintf("For %s, the indirect route spreads the components' SHAP values over the features, which is exact only for a linear model. "+
			"Row by row, its distance from the direct values is %s times their size.", e.Describe(), report.Number(indirect.distance.Value())),
	}}
}

func componentMap(e *explained) []report.Figure {
	if e.example == nil || e.example.Map == nil {
		return nil
	}
	weights := e.example.Map // p features × r components
	p := len(e.Section.Info.FeatureNames)
	r := len(weights) / p
	byFeature := make([]float64, p)
	byComponent := make([]float64, r)
	for i, x := range weights {
		byFeature[i/r] += float64(x)
		byComponent[i%r] += float64(x)
	}
	features, axis := topAxis(e.Section, byFeature)
	components := slices.Sorted(slices.Values(explain.Top(byComponent, topShown)))

	ch := &chart.Chart{X: chart.Axis{Label: "component"}, Y: axis}
	cells := make([][]float64, len(features))
	for _, k := range components {
		ch.X.Levels = append(ch.X.Levels, strconv.Itoa(k+1))
		for level, j := range features {
			cells[level] = append(cells[level], float64(weights[j*r+k]))
		}
	}
	ch.Heat(cells, nil, true)
	return []report.Figure{{
		Chart: ch, Name: "feature-by-component", Title: "Features × components, for " + e.Method,
		Caption: fmt.Sprintf("%s at seed %d: |loading| × the component's mean |SHAP value|, over all classes. ", e.Describe(), e.exampleSeed) +
			fmt.Sprintf("These are the heaviest %d of %d features and %d of %d components.", len(features), p, len(components), r),
	}}
}

func aopcFigure(s *report.Section, leaders []*explained, explainer string) report.Figure {
	const mostClasses = 20
	classes := min(mostClasses, len(outputsOf(s.Info)))
	ch := &chart.Chart{X: chart.Axis{Label: "class"}, Y: chart.Axis{Label: "AOPC (fall in probability)"}}
	ch.Y.Possible = func(float64) (least, most float64) { return -1, 1 }
	for _, name := range outputsOf(s.Info)[:classes] {
		ch.X.Levels = append(ch.X.Levels, Shorten(name))
	}

	leaders = slices.DeleteFunc(slices.Clone(leaders), func(e *explained) bool { return e.by[explainer] == nil })
	gap := min(7, 240/float64(len(leaders)*classes)) // in points, so that all the marks fit
	for i, e := range leaders {
		series := chart.Series{Label: e.Method, Style: e.Style().Marks(), Shift: gap * report.FromMiddle(i, len(leaders))}
		for class, seeds := range e.by[explainer].aopcByClass[:classes] {
			series.Points = append(series.Points, report.Point(float64(class), stats.MeanInterval(seeds)))
		}
		ch.Add(series)
	}
	ch.Horizontal(0, chart.Plain(chart.Dashed))

	caption := "How far a class's probability falls on its own test rows as its top features by " + wordsFor(s.Info, explainer).name + " are set to their mean. " +
		"Above 0, the model relies on them; a class that the mean row belongs to stays near 0." + report.IntervalsNote(s, "Bars")
	if classes < len(outputsOf(s.Info)) {
		caption += fmt.Sprintf(" These are the first %d classes.", classes)
	}
	return report.Figure{Chart: ch, Name: "aopc-by-class", Title: "Faithfulness by class", Caption: caption}
}
