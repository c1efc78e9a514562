package sweep

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// builtIn are the columns and stored fields that pcsweep fills in itself.
var builtIn = strings.Fields(`trial_id config_id dataset seed status error reused epoch run note device hardware
	train_seconds train_rows test_rows validation_rows rank seeds_ok seeds_diverged seeds_failed seeds_stopped stopped_at
	baseline_config_id metric seeds difference ci_low ci_high corrected_ci_low corrected_ci_high p p_holm`)

const longestColumn = 100

var (
	// Hydra adds a key to its configuration with a plus.
	paramName   = regexp.MustCompile(`^\+{0,2}[\pL_][\pL\pN_./@-]{0,99}$`)
	notInColumn = regexp.MustCompile(`[^\pL\pN_./@-]+`)
	columnStart = regexp.MustCompile(`^[\pL_]`)
)

// Column returns the name of the parameter's column in the tables.
func (p Param) Column() string {
	if p.Spelling == "" {
		return p.Name
	}
	name := strings.TrimLeft(p.Name, "+")
	if slices.Contains(builtIn, name) {
		return "param_" + name
	}
	return name
}

func (s *Spec) checkParamName(p Param) error {
	if !paramName.MatchString(p.Name) {
		return fmt.Errorf("%.100q cannot name a parameter: start with a letter, and use at most 100 letters, digits and any of _./@-", p.Name)
	}
	for _, other := range s.Axes {
		if other.Name != p.Name && other.Column() == p.Column() {
			return fmt.Errorf("the parameters %s and %s would share the column %s; give one another name", p.Name, other.Name, p.Column())
		}
	}
	return nil
}

// MetricColumn returns the column of a metric that a program reports under any name.
func (s *Spec) MetricColumn(name string) string {
	column := name
	if notInColumn.MatchString(name) {
		column = strings.Trim(notInColumn.ReplaceAllString(name, "_"), "_")
	}
	if letters := []rune(column); len(letters) > longestColumn {
		column = string(letters[:longestColumn])
	}
	for !columnStart.MatchString(column) || s.IsTaken(column) {
		column = "metric_" + column
	}
	return column
}

// IsTaken reports whether a metric of this name would share a column with a parameter or a built-in one.
func (s *Spec) IsTaken(metric string) bool {
	for _, suffix := range []string{"", "_mean", "_ci_low", "_ci_high"} {
		column := metric + suffix
		if slices.Contains(builtIn, column) || slices.ContainsFunc(s.Axes, func(a Axis) bool { return a.Column() == column }) {
			return true
		}
	}
	return strings.HasPrefix(metric, "epochs.")
}

// FreeColumn returns the name of a column that is not builtIn. It gives way to a program's parameter of the same name.
func (s *Spec) FreeColumn(name string) string {
	for slices.ContainsFunc(s.Axes, func(a Axis) bool { return a.Column() == name }) {
		name = "pcsweep_" + name
	}
	return name
}
