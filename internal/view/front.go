package view

import (
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/scheduler/search"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// judge takes the means of the metrics that bear on the Pareto front and the constraints.
func (c *Config) judge(spec *sweep.Spec) {
	others, excess := spec.Judge(func(metric string) float64 {
		values := c.Values(metric)
		if values == nil {
			c.missing = append(c.missing, metric)
		}
		return stats.MeanInterval(values).Mean
	})
	c.others = others
	c.feasible = sweep.Feasible(excess)
}

func (s *Summary) verdict(column string) bool {
	if column == sweep.ParetoColumn {
		return s.pareto
	}
	return s.feasible
}

// markFront finds, among one problem's feasible configurations whose seeds are all ok, those that no other beats on every metric.
func markFront(spec *sweep.Spec, summaries []*Summary) {
	if spec.Others == nil {
		return
	}
	var eligible []*Summary
	var losses [][]float64
	for _, c := range summaries {
		own := append([]float64{spec.Loss(c.score)}, c.others...)
		if c.feasible && c.Seeds == (SeedCounts{OK: c.Seeds.OK}) && !math.IsNaN(c.score) && !slices.Contains(own, math.Inf(1)) {
			eligible = append(eligible, c)
			losses = append(losses, own)
		}
	}
	for i, on := range search.Front(losses) {
		eligible[i].pareto = on
	}
}

// noteUnmet tells of a metric that no trial has, and of constraints that no configuration meets.
func (p *pass) noteUnmet(scope *Scope, summaries []*Summary) {
	scored := slices.DeleteFunc(slices.Clone(summaries), func(c *Summary) bool { return c.Seeds.OK == 0 })
	if len(scored) == 0 {
		return
	}
	for _, metric := range scope.Spec.FurtherMetrics() {
		if !slices.ContainsFunc(scored, func(c *Summary) bool { return !slices.Contains(c.missing, metric) }) {
			p.note(fmt.Sprintf("WARNING: no trial has reported %s, which `metric` or `constraints` names", metric))
			return
		}
	}
	if !slices.ContainsFunc(scored, func(c *Summary) bool { return c.feasible }) {
		p.note("WARNING: " + scope.Info.Name + ": no configuration that has run to its end meets the constraints")
	}
}
