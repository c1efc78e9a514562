package explanations

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/pcacore/explain"
)

// Quality says how far each explanation can be trusted, by class.
var Quality = view.Table{Name: "explanation_quality", Columns: qualityColumns, NewBuilder: func() view.Builder { return qualities{} }, Explains: true}

// overlapOf is how many top features two methods are compared on.
const overlapOf = 10

// quality is what is kept of an attribution until its whole data set has been read.
type quality struct {
	trial                         sweep.Trial
	explainer                     string
	drops                         []float64
	tops                          [][]int // by class
	fidelity, stability, distance float64
}

// qualities builds the table, whose overlaps must wait until the baselines are known.
// It has entries only for the configurations that are explained.
type qualities map[*view.Summary][]quality

func qualityColumns(*view.Scope) []table.Column {
	columns := slices.Clone(keyColumns)
	for k := range repo.DropsPerClass {
		name := fmt.Sprint("faithfulness_", k+1)
		help := "The mean fall in the class's probability on its test rows, when so many of its top features are set to 0. Null in a regression"
		columns = append(columns, table.Float.Column(name, help))
	}
	return append(columns,
		table.Float.Column("aopc", "The area over the perturbation curve: the mean of the faithfulness columns"),
		table.Float.Column("stability", "The variance of an attribution over the configuration's seeds. Null unless two seeds explained the same inputs"),
		table.Float.Column("fidelity", "On `ssin` data with k informative features, their share of the top k features"),
		table.Float.Column("distance", "For `shap-indirect`, ‖indirect − direct‖/‖direct‖ over all attributions"),
		table.Int.Column("overlap", "How many of the class's top ten features `overlap_config_id` also has, at the same seed"),
		table.Text.Column("overlap_config_id", "The baseline or, failing that, the best explained configuration of another method"),
		table.Text.Column("overlap_method", "That configuration's method"),
	)
}

func (all qualities) Add(s *view.Scope, c *view.Config, _ view.Sink) {
	type job struct {
		explainer string
		budget    sweep.Budget
	}
	stabilities := map[job]float64{}
	attributions := attributionsOf(c)
	for _, a := range attributions {
		key := job{a.explainer, a.answer.Budget}
		if _, known := stabilities[key]; !known {
			stabilities[key] = stability(s, a, attributions)
		}
		q := quality{
			trial:     a.trial,
			explainer: a.explainer,
			drops:     slices.Clone(a.Drops),
			fidelity:  explain.Fidelity(a.Overall, informativeFeatures(s)),
			stability: stabilities[key],
			distance:  math.NaN(),
		}
		for importance := range slices.Chunk(a.Importance, len(a.Overall)) {
			q.tops = append(q.tops, slices.Clone(explain.Top(importance, overlapOf)))
		}
		if a.explainer == mlp.Indirect {
			q.distance = a.answer.Distance
		}
		all[c.Summary] = append(all[c.Summary], q)
	}
}

// informativeFeatures is the number of first features that are known to decide the label, or 0.
func informativeFeatures(s *view.Scope) int {
	i := slices.IndexFunc(s.Spec.Datasets, func(d sweep.Dataset) bool { return d.Name == s.Info.Name })
	return s.Spec.Datasets[i].Settings["informative"]
}

// stability is over the seeds that were explained like a, on the same inputs. It is NaN without two of those.
func stability(s *view.Scope, a attribution, all []attribution) float64 {
	var models []*explain.Attribution
	for _, other := range all {
		alike := other.explainer == a.explainer && other.answer.Budget == a.answer.Budget
		if !alike || !slices.Equal(other.answer.Inputs, a.answer.Inputs) {
			continue
		}
		byClass := slices.Collect(slices.Chunk(view.Float64s(other.Values), len(s.Info.FeatureNames)))
		byRow := slices.Collect(slices.Chunk(byClass, len(outputsOf(s.Info))))
		models = append(models, &explain.Attribution{Local: byRow})
	}
	variance, err := explain.Stability(models...)
	if err != nil {
		return math.NaN()
	}
	return variance
}

func (all qualities) Finish(s *view.Scope, summaries []*view.Summary, emit view.Sink) {
	explained := slices.DeleteFunc(slices.Clone(summaries), func(c *view.Summary) bool { return all[c] == nil })
	counterparts := all.counterparts(explained)
	steps := min(repo.DropsPerClass, len(s.Info.FeatureNames))
	for _, c := range explained {
		for _, q := range all[c] {
			for class := range outputsOf(s.Info) {
				row := keyCells(s, c, q.trial, q.explainer, class)
				drops := q.drops[class*repo.DropsPerClass:][:repo.DropsPerClass]
				for _, drop := range drops {
					row = append(row, drop)
				}
				aopc := stat.Mean(drops[:steps], nil)
				row = append(row, aopc, q.stability, q.fidelity, q.distance)
				emit(append(row, all.overlapCells(q, class, counterparts[c])...))
			}
		}
	}
}

// counterparts returns what each configuration's top features are compared with: its baseline,
// or where that is unexplained or of its own method, the best explained one of another method.
func (all qualities) counterparts(explained []*view.Summary) map[*view.Summary]*view.Summary {
	ranked := slices.SortedFunc(slices.Values(explained), func(a, b *view.Summary) int { return a.Rank - b.Rank })
	counterparts := map[*view.Summary]*view.Summary{}
	fallbacks := map[string]int{} // by method, an index into ranked
	for _, c := range explained {
		suits := func(other *view.Summary) bool { return all[other] != nil && other.Method() != c.Method() }
		fallback, known := fallbacks[c.Method()]
		if !known {
			fallback = slices.IndexFunc(ranked, suits)
			fallbacks[c.Method()] = fallback
		}
		if suits(c.Baseline) {
			counterparts[c] = c.Baseline
		} else if fallback >= 0 {
			counterparts[c] = ranked[fallback]
		}
	}
	return counterparts
}

// overlapCells compares a class's top features with the counterpart's at the same seed.
func (all qualities) overlapCells(q quality, class int, counterpart *view.Summary) table.Row {
	for _, other := range all[counterpart] {
		if other.trial.Seed != q.trial.Seed || other.explainer != q.explainer {
			continue
		}
		var shared int64
		for _, feature := range q.tops[class] {
			if slices.Contains(other.tops[class], feature) {
				shared++
			}
		}
		return table.Row{shared, counterpart.ID, counterpart.Method()}
	}
	return table.Row{nil, nil, nil}
}
