package analysis

import (
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// findBaselines gives each configuration the baseline method's at the parameters
// that both have; of several, the best. If that method was not swept, the leader
// serves for all, and so does its best where a search has left no grid. The configurations come in order of rank.
func (s *scope) findBaselines(ranked []*digest) {
	if swept := slices.Contains(s.spec.Axis(sweep.MethodParam).Values, s.spec.Baseline); !swept || s.spec.Scattered() {
		best := slices.IndexFunc(ranked, func(d *digest) bool { return d.ok > 0 && swept && d.params[sweep.MethodParam] == s.spec.Baseline })
		for _, d := range ranked {
			d.baseline = ranked[max(best, 0)]
		}
		return
	}
	candidates := slices.DeleteFunc(slices.Clone(ranked), func(d *digest) bool { return d.params[sweep.MethodParam] != s.spec.Baseline })
	if len(candidates) == 0 {
		return
	}
	// All of a method's configurations have the same parameters, so one index serves them.
	indices := map[string]map[string]*digest{}
	for _, d := range ranked {
		method := d.params[sweep.MethodParam]
		if indices[method] == nil {
			indices[method] = map[string]*digest{}
			for _, candidate := range slices.Backward(candidates) {
				indices[method][s.shared(candidate.params, d.params)] = candidate
			}
		}
		d.baseline = indices[method][s.shared(d.params, candidates[0].params)]
	}
}

// shared lists c's values of the parameters that other has too, but for the method.
func (s *scope) shared(c, other sweep.Config) string {
	var values []string
	for _, axis := range s.spec.Axes {
		if c[axis.Name] != "" && other[axis.Name] != "" && axis.Name != sweep.MethodParam {
			values = append(values, c[axis.Name])
		}
	}
	return strings.Join(values, " ")
}

func comparisonColumns(s *scope) []table.Column {
	return slices.Concat(s.configColumns(), table.Columns(table.Text, "baseline_config_id", "metric"), table.Columns(table.Int, "seeds"),
		table.Columns(table.Float, "difference", "ci_low", "ci_high", "corrected_ci_low", "corrected_ci_high", "p", "p_holm"))
}

// comparisonRows leaves out stopped configurations and the baselines themselves, which would only weaken Holm's correction.
func comparisonRows(s *scope, digests []*digest, emit sink) {
	digests = slices.DeleteFunc(slices.Clone(digests), func(d *digest) bool { return d.baseline == nil || d.baseline == d || d.stopped > 0 })
	comparisons, p := make([]stats.Comparison, len(digests)), make([]float64, len(digests))
	for i, d := range digests {
		comparisons[i] = stats.Compare(d.scores, d.baseline.scores, d.rowRatio)
		p[i] = comparisons[i].P
	}
	for i, adjusted := range stats.Holm(p) {
		d, c := digests[i], comparisons[i]
		emit(append(s.configCells(d.id, d.params), d.baseline.id, s.spec.Metric, int64(c.Pairs),
			c.Difference.Mean, c.Difference.Low, c.Difference.High, c.Corrected.Low, c.Corrected.High, c.P, adjusted))
	}
}
