package sweep

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// SecondsMetric is a trial's own time, which pcsweep measures for a program too.
const SecondsMetric = "train_seconds"

// Objective is a metric with the end of it that is better.
type Objective struct {
	Metric string `json:"metric"`
	Goal   Goal   `json:"goal"`
}

// Loss turns a score into a loss, for which lower is better, and back.
func (g Goal) Loss(score float64) float64 {
	if g == Max {
		return -score
	}
	return score
}

// Constraint bounds a configuration's mean of a metric.
type Constraint struct {
	Metric string `json:"metric"`
	// Relation is one of <, <=, > and >=.
	Relation string  `json:"relation"`
	Limit    float64 `json:"limit"`
}

func (c Constraint) String() string { return c.Metric + " " + c.Relation + " " + formatFloat(c.Limit) }

// Excess is how far a mean lies beyond the limit. It is at most 0 just where the constraint holds.
func (c Constraint) Excess(mean float64) float64 {
	if math.IsNaN(mean) {
		return math.Inf(1)
	}
	excess := mean - c.Limit
	if c.Relation[0] == '>' {
		excess = -excess
	}
	// The mean of three times 0.1 is not 0.1.
	rounding := 1e-14*math.Abs(c.Limit) + math.SmallestNonzeroFloat64
	if strings.HasSuffix(c.Relation, "=") {
		return excess - rounding + math.SmallestNonzeroFloat64
	}
	return excess + rounding
}

// FurtherMetrics names those that configurations are judged by besides Metric, each once.
func (s *Spec) FurtherMetrics() (names []string) {
	add := func(name string) {
		if name != s.Metric && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, o := range s.Others {
		add(o.Metric)
	}
	for _, c := range s.Constraints {
		add(c.Metric)
	}
	return names
}

// Judge returns a configuration's losses on the further objectives, and its excess over each constraint.
// A mean that is NaN, as of a metric that was not reported, is as bad as can be.
func (s *Spec) Judge(mean func(metric string) float64) (losses, excess []float64) {
	for _, o := range s.Others {
		loss := o.Goal.Loss(mean(o.Metric))
		if math.IsNaN(loss) {
			loss = math.Inf(1)
		}
		losses = append(losses, loss)
	}
	for _, c := range s.Constraints {
		excess = append(excess, c.Excess(mean(c.Metric)))
	}
	return losses, excess
}

// Feasible reports whether all constraints hold, given what Judge returns.
func Feasible(excess []float64) bool { return len(excess) == 0 || slices.Max(excess) <= 0 }

// The summary's columns for several metrics, and for constraints.
const (
	ParetoColumn   = "pareto"
	FeasibleColumn = "feasible"
)

// VerdictColumns returns those of the two that this sweep's summary has.
func (s *Spec) VerdictColumns() (columns []string) {
	if s.Others != nil {
		columns = append(columns, ParetoColumn)
	}
	if s.Constraints != nil {
		columns = append(columns, FeasibleColumn)
	}
	return columns
}

var validated = regexp.MustCompile(`^(validation|valid|val|dev|eval)([_/.-])`)

// TestTwin returns the name that a validation metric is likely to have on test rows, or "".
func TestTwin(metric string) string {
	if !validated.MatchString(metric) {
		return ""
	}
	return validated.ReplaceAllString(metric, "test$2")
}
