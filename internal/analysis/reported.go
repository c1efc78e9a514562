package analysis

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// withReported adds to a study that runs a command the metrics that the run's
// trials have reported. Columns come before rows, so this is a pass of its own.
func withReported(ctx context.Context, l *ledger.Ledger, run *ledger.Run, s *study.Study) (*study.Study, error) {
	if !s.RunsCommand {
		return s, nil
	}
	reported := map[string]bool{}
	visit := func(entries []ledger.Entry) {
		for _, e := range entries {
			for field := range e.Result {
				if name, ok := strings.CutPrefix(field, "epochs."); ok && name != "epoch" && name != run.Spec.Metric {
					reported[name] = true
				}
			}
		}
	}
	_, err := build(ctx, l, &scope{run: run, spec: run.Spec, study: s, visit: visit}, nil)
	names, all := append([]string{run.Spec.Metric}, slices.Sorted(maps.Keys(reported))...), *s
	all.Epochs = table.Columns(table.Float, names...)
	all.Columns = slices.Concat(all.Epochs, s.Columns)
	for _, name := range names {
		all.Metrics = append(all.Metrics, sweep.Metric{Name: name})
	}
	return &all, err
}

// withTwins leaves it to a program which metrics it has on validation rows.
func (s *scope) withTwins(columns []table.Column) []table.Column {
	if s.study.RunsCommand {
		return columns
	}
	return study.WithTwins(columns, s.spec.Split)
}
