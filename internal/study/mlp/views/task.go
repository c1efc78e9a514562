package views

import (
	"strings"

	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

func regresses(s *report.Section) bool { return s.Info.Data.Regression }

// withUnit labels an axis that shows a score. What a loss measures depends on the section's task.
func withUnit(s *report.Section, column string) string {
	words := report.Words(column)
	_, score, _ := strings.Cut(column, "_")
	switch {
	case score == "loss" && regresses(s):
		return words + " (mean squared error)"
	case score == "loss":
		return words + " (nats per row)"
	case score == "rmse", score == "mae":
		return words + " (the label's units)"
	case strings.HasSuffix(score, "accuracy"):
		return words + " (share correct)"
	}
	return words
}

func scoreAxis(s *report.Section, column string) chart.Axis {
	return report.MetricAxis(withUnit(s, column), column)
}
