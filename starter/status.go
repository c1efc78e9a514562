package starter

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/render"
)

type statusOptions struct {
	run         string
	watch, json bool
}

func (a *app) statusCommand() *cobra.Command {
	var o statusOptions
	cmd := &cobra.Command{
		Use:     "status NAME",
		Short:   "Show how far a sweep is",
		Example: "  pcsweep status quickstart --watch",
		Args:    oneName,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.status(cmd.Context(), o, args[0]) },
	}
	bindRun(cmd, &o.run)
	cmd.Flags().BoolVar(&o.watch, "watch", false, "keep showing progress until the run ends")
	cmd.Flags().BoolVar(&o.json, "json", false, "print one JSON object")
	return cmd
}

func bindRun(cmd *cobra.Command, run *string) {
	cmd.Flags().StringVar(run, "run", "", "an earlier run's `id`, or its beginning (default: the latest)")
}

func (a *app) status(ctx context.Context, o statusOptions, name string) error {
	observer := observer{app: a}
	defer observer.close()
	const leadersInterval = 30 * time.Second
	var leadersAt time.Time
	for {
		seen, err := observer.observeNamed(ctx, name, o.run)
		switch {
		case err != nil:
			return err
		case o.watch && !seen.over():
			a.console.Note(slices.Concat(seen.poolLines(), seen.Notes)...)
			if len(seen.Leaders) > 0 && time.Since(leadersAt) > leadersInterval {
				leadersAt = time.Now()
				a.console.Note(seen.leaderLines()...)
			}
			a.console.Progress(seen.stage(), float64(seen.Trials.Finished())/float64(max(seen.Trials.Total, 1)), describeProgress(seen.Trials, seen.SecondsLeft))
		case o.json:
			return a.printJSON(seen)
		default:
			return a.printStatus(seen)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

func (o *observation) stage() string {
	if o.Phase == "" {
		return string(o.Status)
	}
	return fmt.Sprintf("%s (%s)", o.Status, o.Phase)
}

func (o *observation) leaderLines() (lines []string) {
	for _, leader := range o.Leaders {
		lines = append(lines, leader.Describe(o.Metric))
	}
	return lines
}

func (o *observation) poolLines() (lines []string) {
	for _, pool := range slices.Sorted(maps.Keys(o.Workers)) {
		if workers := o.Workers[pool]; len(workers) > 0 {
			lines = append(lines, fmt.Sprintf("pool %s: %s (%s)", pool, phrase.Count(len(workers), "worker"), phrase.Some(workers)))
		}
	}
	return lines
}

func (a *app) printStatus(seen observation) error {
	a.console.Clear()
	out := render.NewAligned(a.out)
	out.Row("sweep", seen.Name)
	out.Row("run", seen.Run)
	out.Row("status", seen.stage())
	out.Row("progress", describeProgress(seen.Trials, seen.SecondsLeft))
	out.Row("started", seen.Created.Local().Format(time.DateTime))
	if seen.Finished != nil {
		out.Row("took", phrase.Duration(seen.Finished.Sub(seen.Created).Seconds()))
	}
	if seen.Error != "" {
		addWithLog(out, "error", seen.Error)
	}
	if seen.Report != nil {
		out.Row("report", *seen.Report)
	}
	if seen.UI != "" {
		out.Row("ui", seen.UI)
	}
	for _, line := range seen.leaderLines() {
		out.Row("leader", line)
	}
	for _, t := range seen.Running {
		out.Row("running", t.describe(seen.Metric))
	}
	for _, line := range seen.poolLines() {
		out.Row("workers", line)
	}
	for _, note := range seen.Notes {
		addWithLog(out, "note", note)
	}
	return out.Flush()
}

// addWithLog adds a row, and one more for each of a program's last lines that the text has.
func addWithLog(out render.Aligned, label, text string) {
	for line := range strings.SplitSeq(protocol.UnfoldLog(text), "\n") {
		out.Row(label, line)
		label = ""
	}
}
