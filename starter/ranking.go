package starter

import (
	"context"
	"fmt"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
)

// printRanking gives a line to the mean ranks across data sets, for each of the first problems.
func (a *app) printRanking(ctx context.Context, s stored, tables *view.Tables) error {
	const mostProblems = 8
	type line struct {
		problem, opening, closing string
		methods                   []string
	}
	var lines []*line
	axes := s.Spec.SweptProblems()
	err := tables.Scan(ctx, view.Ranking.Name, nil, func(row table.Record) {
		problem := axes.Describe(view.ProblemOf(axes, row))
		if len(lines) == 0 || lines[len(lines)-1].problem != problem {
			next := &line{problem: problem, opening: fmt.Sprintf("Mean ranks over %d data sets", row.Int("datasets"))}
			if problem != "" {
				next.opening += " at " + problem
			}
			next.closing = fmt.Sprintf("Friedman p = %.2g; critical difference %.3g.", row.Number("friedman_p"), row.Number("critical_difference"))
			lines = append(lines, next)
		}
		last := lines[len(lines)-1]
		last.methods = append(last.methods, fmt.Sprintf("%s %.3g", row.Text("method"), row.Number("mean_rank")))
	})
	for _, l := range lines[:min(len(lines), mostProblems)] {
		a.console.Printf("%s: %s. %s", l.opening, phrase.Some(l.methods), l.closing)
	}
	if more := len(lines) - mostProblems; more > 0 {
		a.console.Printf("… and %s in `pcsweep results %s --table ranking`.", phrase.Count(more, "more setting"), phrase.ShellWord(s.Name))
	}
	return err
}
