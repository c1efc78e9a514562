package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/spelling"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/pcacore/explain"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

const topShown = 10

// explainerWords has each explainer's name in prose, and what its importance measures.
var explainerWords = map[string]struct{ name, importance, local string }{
	mlp.SHAP:        {"SHAP", "mean |SHAP value| (logits)", "SHAP value (logits)"},
	mlp.Saliency:    {"saliency", "mean |gradient| (logits per standard deviation)", "gradient (logits per standard deviation)"},
	mlp.Permutation: {"permutation", "drop in test accuracy when shuffled", ""},
}

// explanationFigures show each method by its first explainer, and the best method by all.
func (s *section) explanationFigures() (figures []figure) {
	leaders := s.explainedLeaders()
	if leaders == nil {
		return nil
	}
	best := s.best(func(c *config) bool { return c.explained != nil })
	for _, c := range leaders {
		for _, name := range explainers {
			if c.explained.by[name] != nil && name != mlp.Indirect && (c == best || name == c.explained.first()) {
				figures = slices.Concat(figures, s.topTen(c, name), s.importanceImages(c, name))
			}
		}
	}
	if c := s.best(func(c *config) bool { return c.explained != nil && c.explained.example != nil }); c != nil {
		figures = slices.Concat(figures, s.localFigure(c), s.localImages(c))
	}
	for _, c := range leaders {
		figures = slices.Concat(figures, s.routes(c), s.componentMap(c))
	}
	return slices.DeleteFunc(append(figures, s.aopc(best.explained.first())), func(f figure) bool { return f.Empty() })
}

// topAxis returns the top features from the bottom of a plot upwards, and their axis.
func (s *section) topAxis(importance []float64) (features []int, axis chart.Axis) {
	features = explain.Top(importance, topShown)
	slices.Reverse(features)
	for _, j := range features {
		axis.Levels = append(axis.Levels, short(s.info.FeatureNames[j]))
	}
	return features, axis
}

func (s *section) topTen(c *config, explainer string) []figure {
	a, said := c.explained.by[explainer], explainerWords[explainer]
	features, axis := s.topAxis(a.overall())
	ch := &chart.Chart{X: chart.Axis{Label: said.importance, Zero: true}, Y: axis}
	for level, j := range features {
		ch.Span(level, a.overall()[j], 0, 1, s.style(c))
	}
	return []figure{{ch, "top-features-" + s.method(c) + "-" + explainer, fmt.Sprintf("Top features of %s, by %s", s.method(c), said.name),
		fmt.Sprintf("The mean over all classes and %s of %s.", spelling.Count(len(a.seeds), "seed"), s.describe(c))}}
}

// firstRow returns the example's first row: its values for its own class, and words for it.
func (s *section) firstRow(c *config) (values []float64, described string) {
	e, p := c.explained.example, len(s.info.FeatureNames)
	label := int(e.Labels[0])
	return widen(e.Direct.Values[label*p:][:p]), fmt.Sprintf("%s at seed %d, on data row %d and for its own class, “%s”.",
		s.describe(c), c.explained.exampleSeed, s.info.SourceRow(int(e.Rows[0])), short(s.info.ClassNames[label]))
}

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, x := range values {
		wide[i] = float64(x)
	}
	return wide
}

func (s *section) localFigure(c *config) []figure {
	values, described := s.firstRow(c)
	sizes, e := make([]float64, len(values)), c.explained.example
	for j, x := range values {
		sizes[j] = math.Abs(x)
	}
	features, axis := s.topAxis(sizes)
	ch := &chart.Chart{X: chart.Axis{Label: explainerWords[e.Explainer].local}, Y: axis}
	for level, j := range features {
		ch.Y.Levels[level] += fmt.Sprintf(" (%+.1f)", e.Inputs[j])
		ch.Span(level, values[j], 0, 1, chart.Signed(values[j]))
	}
	ch.Vertical(0, chart.Plain(chart.Faint))
	return []figure{{ch, "local-explanation", "One row explained",
		described + " A bar to the right raises that class's logit. In brackets is the row's standardised value."}}
}

// routes sets the indirect values beside the direct ones.
func (s *section) routes(c *config) []figure {
	direct, indirect := c.explained.by[mlp.SHAP], c.explained.by[mlp.Indirect]
	if indirect == nil {
		return nil
	}
	either := slices.Clone(direct.overall())
	for j, x := range indirect.overall() {
		either[j] = max(either[j], x)
	}
	features, axis := s.topAxis(either)
	ch := &chart.Chart{X: chart.Axis{Label: explainerWords[mlp.SHAP].importance, Zero: true}, Y: axis}
	ch.Legend("direct", s.style(c).Swatch())
	ch.Legend("through components (approximate)", chart.Muted().Swatch())
	for level, j := range features {
		ch.Span(level, direct.overall()[j], 0, 2, s.style(c))
		ch.Span(level, indirect.overall()[j], 1, 2, chart.Muted())
	}
	return []figure{{ch, "indirect-and-direct", "Indirect beside direct, for " + s.method(c),
		fmt.Sprintf("For %s, the indirect route spreads the components' SHAP values over the features, which is exact only for a linear model. "+
			"Row by row, its distance from the direct values is %s times their size.", s.describe(c), number(indirect.means["distance"].value()))}}
}

func (s *section) componentMap(c *config) []figure {
	e := c.explained.example
	if e == nil || e.Map == nil {
		return nil
	}
	p := len(s.info.FeatureNames)
	r := len(e.Map) / p
	byFeature, byComponent := make([]float64, p), make([]float64, r)
	for at, x := range e.Map {
		byFeature[at/r], byComponent[at%r] = byFeature[at/r]+float64(x), byComponent[at%r]+float64(x)
	}
	features, axis := s.topAxis(byFeature)
	components := slices.Sorted(slices.Values(explain.Top(byComponent, topShown)))
	ch, cells := &chart.Chart{X: chart.Axis{Label: "component"}, Y: axis}, make([][]float64, len(features))
	for _, k := range components {
		ch.X.Levels = append(ch.X.Levels, fmt.Sprint(k+1))
		for level, j := range features {
			cells[level] = append(cells[level], float64(e.Map[j*r+k]))
		}
	}
	ch.Heat(cells, true)
	return []figure{{ch, "feature-by-component", "Features × components, for " + s.method(c),
		fmt.Sprintf("%s at seed %d: |loading| × the component's mean |SHAP value|, over all classes. These are the heaviest %d of %d features and %d of %d components.",
			s.describe(c), c.explained.exampleSeed, len(features), p, len(components), r)}}
}

func (s *section) aopc(explainer string) figure {
	const mostClasses, apart = 20, 7
	ch := &chart.Chart{X: chart.Axis{Label: "class"}, Y: chart.Axis{Label: "AOPC (fall in probability)"}}
	for _, name := range s.info.ClassNames[:min(mostClasses, len(s.info.ClassNames))] {
		ch.X.Levels = append(ch.X.Levels, short(name))
	}
	leaders := slices.DeleteFunc(s.explainedLeaders(), func(c *config) bool { return c.explained.by[explainer] == nil })
	for i, c := range leaders {
		shift := min(apart, 240/float64(len(leaders)*len(ch.X.Levels))) * (float64(i) - float64(len(leaders)-1)/2)
		series := chart.Series{Label: s.method(c), Style: s.style(c).Marks(), Shift: shift}
		for class, seeds := range c.explained.by[explainer].aopc[:len(ch.X.Levels)] {
			series.Points = append(series.Points, point(float64(class), stats.MeanInterval(seeds)))
		}
		ch.Add(series)
	}
	ch.Horizontal(0, chart.Plain(chart.Dashed))
	caption := fmt.Sprintf("How far a class's probability falls on its own test rows as its top features by %s are set to their mean. "+
		"Above 0, the model relies on them; a class that the mean row belongs to stays near 0.%s", explainerWords[explainer].name, s.intervals("Bars"))
	if len(s.info.ClassNames) > mostClasses {
		caption += fmt.Sprintf(" These are the first %d classes.", mostClasses)
	}
	return figure{ch, "aopc-by-class", "Faithfulness by class", caption}
}
