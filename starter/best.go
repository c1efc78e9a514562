package starter

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

type bestOptions struct {
	run  string
	json bool
}

func (a *app) bestCommand() *cobra.Command {
	var o bestOptions
	cmd := &cobra.Command{
		Use:   "best NAME",
		Short: "Show a sweep's winning configuration",
		Long: `Best prints the configuration that ranks first on each data set: its parameters,
its score with a 95% interval, its trials, and the command that repeats one.
Where the sweep varies the problem, as noise does, each setting has a winner.
Beside the score that chose it, it gives any on test rows or on fresh seeds.
With several metrics it lists the Pareto front, and after pbt the winner's
schedule. It works from the store alone.`,
		Example: "  pcsweep best quickstart\n  pcsweep best quickstart --json",
		Args:    oneName,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.best(cmd.Context(), o, args[0]) },
	}
	bindRun(cmd, &o.run)
	cmd.Flags().BoolVar(&o.json, "json", false, "print one JSON object")
	return cmd
}

func (a *app) best(ctx context.Context, o bestOptions, name string) error {
	s, err := a.findRun(ctx, name, o.run)
	if err != nil {
		return err
	}
	winners, err := a.readWinners(ctx, s)
	if err != nil {
		return err
	}
	if s.Spec.GoalGuessed {
		a.console.Printf("%s", s.Spec.GoalWarning())
	}
	if w := winners[0]; s.Spec.Search != nil && w.Test == nil && w.Fresh == nil && s.Spec.Search.Confirm == 0 {
		a.console.Printf("The best of many scores looks better than it is. `confirm: 5` under `search` scores the winner again on 5 fresh seeds.")
	}
	if fresh := winners[0].Fresh; fresh != nil && s.Spec.Command != nil && slices.Equal(fresh.Interval, []float64{winners[0].Score, winners[0].Score}) {
		a.console.Printf("WARNING: the fresh seeds all gave the winner's own score, so they confirm nothing; pass {seed} to the program.")
	}
	if s.Spec.Tune != nil {
		a.console.Printf("These have the best mean on validation rows. To compare the methods, see `pcsweep results %s --table tuned`.", phrase.ShellWord(s.Name))
	}
	if o.json {
		winners[0].Others = winners[1:]
		return a.printJSON(winners[0])
	}
	for i, w := range winners {
		if i > 0 {
			fmt.Fprintln(a.out)
		}
		if err := a.printWinner(s.Spec, w); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) printWinner(spec *sweep.Spec, w winner) error {
	out := render.NewAligned(a.out)
	if w.Dataset != sweep.NoData {
		out.Row("dataset", w.Dataset)
	}
	if w.Problem != "" {
		out.Row("problem", w.Problem)
	}
	out.Row(w.Metric, w.String())
	if w.Test != nil {
		out.Row(w.Test.Metric, w.Test.String()+"; took no part in the choice")
	}
	if w.Fresh != nil {
		out.Row("on "+phrase.Count(len(w.Fresh.Trials), "fresh seed"), w.Fresh.String())
	}
	for _, metric := range spec.FurtherMetrics() {
		if mean, has := w.Means[metric]; has {
			out.Row(metric, fmt.Sprintf("%#.4g", mean))
		}
	}
	for _, axis := range spec.Axes {
		if value, applies := w.Params[axis.Name]; applies {
			out.Row("param", axis.Name+": "+string(value))
		}
	}
	for _, p := range w.Schedule {
		out.Row("schedule", fmt.Sprintf("epochs %d to %d: %s", p.FirstEpoch, p.LastEpoch, variedParams(spec, p.Params)))
	}
	for _, id := range w.Trials {
		out.Row("trial", id)
	}
	if w.Arguments != nil {
		out.Row("program", phrase.ShellLine(w.Arguments))
	}
	if w.ContinuedAt != nil && w.Schedule == nil {
		out.Row("continued", fmt.Sprintf("from checkpoints at the epochs %v; one run straight through may end otherwise", w.ContinuedAt))
	}
	out.Row("repeat", w.Command)
	for _, member := range w.Front {
		out.Row("pareto", member.describe(spec))
	}
	return out.Flush()
}

func (e estimate) String() string {
	text := fmt.Sprintf("%#.4g", e.Score)
	if e.Interval != nil {
		text += ", 95% interval " + describeInterval(e.Metric, stats.Interval{Mean: e.Score, Low: e.Interval[0], High: e.Interval[1]})
	}
	return text
}

func (c configuration) describe(spec *sweep.Spec) string {
	scores := []string{fmt.Sprintf("%s %#.4g", c.Metric, c.Score)}
	for _, o := range spec.Others {
		scores = append(scores, fmt.Sprintf("%s %#.4g", o.Metric, c.Means[o.Metric]))
	}
	return strings.Join(scores, ", ") + " at " + variedParams(spec, c.Params)
}

// variedParams lists those of some parameters that the sweep gives several values.
func variedParams(spec *sweep.Spec, params map[string]json.RawMessage) string {
	var parts []string
	for _, axis := range spec.Axes {
		if value, applies := params[axis.Name]; applies && len(spec.Values(axis.Name)) > 1 {
			parts = append(parts, axis.Name+": "+string(value))
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
