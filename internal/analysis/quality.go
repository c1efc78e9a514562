package analysis

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/pcacore/explain"
)

// overlapOf is how many top features two methods are compared on.
const overlapOf = 10

// quality is what is kept of an explanation until its data set has been read.
type quality struct {
	trial                         sweep.Trial
	explainer                     string
	drops                         []float64
	tops                          [][]int // by class
	fidelity, stability, distance float64
}

func (s *scope) qualitiesOf(c *configuration) (qualities []quality) {
	type kind struct {
		explainer string
		sweep.Budget
	}
	stabilities := map[kind]float64{}
	for _, x := range c.explained {
		k := kind{x.explainer, x.answer.Budget}
		if _, known := stabilities[k]; !known {
			stabilities[k] = s.stability(c, x)
		}
		q := quality{
			trial: x.trial.Trial, explainer: x.explainer, drops: slices.Clone(x.Drops),
			fidelity: explain.Fidelity(x.Overall, s.informative()), stability: stabilities[k], distance: math.NaN(),
		}
		for importance := range slices.Chunk(x.Importance, len(x.Overall)) {
			q.tops = append(q.tops, slices.Clone(explain.Top(importance, overlapOf)))
		}
		if x.explainer == mlp.Indirect {
			q.distance = x.answer.Distance
		}
		qualities = append(qualities, q)
	}
	return qualities
}

// informative is the number of first features that are known to decide the label, or 0.
func (s *scope) informative() int {
	i := slices.IndexFunc(s.spec.Datasets, func(d sweep.Dataset) bool { return d.Name == s.info.Name })
	return s.spec.Datasets[i].Settings["informative"]
}

// stability is over the seeds that were explained like x, on the same inputs. It is NaN without two of those.
func (s *scope) stability(c *configuration, x explained) float64 {
	p := len(s.info.FeatureNames)
	var models []*explain.Attribution
	for _, other := range c.explained {
		if other.explainer != x.explainer || other.answer.Budget != x.answer.Budget || !slices.Equal(other.answer.Inputs, x.answer.Inputs) {
			continue
		}
		wide := make([]float64, len(other.Values))
		for i, value := range other.Values {
			wide[i] = float64(value)
		}
		rows := slices.Chunk(slices.Collect(slices.Chunk(wide, p)), len(s.info.ClassNames))
		models = append(models, &explain.Attribution{Local: slices.Collect(rows)})
	}
	variance, err := explain.Stability(models...)
	if err != nil {
		return math.NaN()
	}
	return variance
}

func qualityColumns(*scope) []table.Column {
	columns := slices.Clone(explainedKey)
	for k := range ledger.DropsPerClass {
		columns = append(columns, table.Column{Name: fmt.Sprint("faithfulness_", k+1), Type: table.Float})
	}
	return slices.Concat(columns, table.Columns(table.Float, "aopc", "stability", "fidelity", "distance"),
		table.Columns(table.Int, "overlap"), table.Columns(table.Text, "overlap_config_id", "overlap_method"))
}

// counterparts returns what each configuration's top features are compared with: its baseline,
// or where that is unexplained or of its own method, the best explained one of another.
func counterparts(explained []*digest) map[*digest]*digest {
	ranked := slices.SortedFunc(slices.Values(explained), func(a, b *digest) int { return a.rank - b.rank })
	others, best := map[*digest]*digest{}, map[string]int{}
	for _, d := range explained {
		method := d.params[sweep.MethodParam]
		suits := func(other *digest) bool {
			return other != nil && other.qualities != nil && other.params[sweep.MethodParam] != method
		}
		if _, known := best[method]; !known {
			best[method] = slices.IndexFunc(ranked, suits)
		}
		if suits(d.baseline) {
			others[d] = d.baseline
		} else if best[method] >= 0 {
			others[d] = ranked[best[method]]
		}
	}
	return others
}

// overlapCells compares a class's top features with the other configuration's at the same seed.
func overlapCells(q quality, class int, other *digest) table.Row {
	if other != nil {
		if i := slices.IndexFunc(other.qualities, func(o quality) bool { return o.trial.Seed == q.trial.Seed && o.explainer == q.explainer }); i >= 0 {
			shared := slices.DeleteFunc(slices.Clone(q.tops[class]), func(j int) bool { return !slices.Contains(other.qualities[i].tops[class], j) })
			return table.Row{int64(len(shared)), other.id, other.params[sweep.MethodParam]}
		}
	}
	return table.Row{nil, nil, nil}
}

func qualityRows(s *scope, digests []*digest, emit sink) {
	digests = slices.DeleteFunc(slices.Clone(digests), func(d *digest) bool { return d.qualities == nil })
	others, steps := counterparts(digests), min(ledger.DropsPerClass, len(s.info.FeatureNames))
	for _, d := range digests {
		for _, q := range d.qualities {
			for class := range s.info.ClassNames {
				row, drops := s.explainedCells(d.id, q.trial, q.explainer, class), q.drops[class*ledger.DropsPerClass:][:ledger.DropsPerClass]
				for _, drop := range drops {
					row = append(row, drop)
				}
				emit(slices.Concat(row, table.Row{stat.Mean(drops[:steps], nil), q.stability, q.fidelity, q.distance}, overlapCells(q, class, others[d])))
			}
		}
	}
}
