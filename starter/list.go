package starter

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/repo"
)

func (a *app) listCommand() *cobra.Command {
	var json bool
	cmd := &cobra.Command{
		Use:     "list [NAME]",
		Short:   "List the project's sweeps, or one sweep's runs",
		Example: "  pcsweep list\n  pcsweep list quickstart --json",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.list(cmd.Context(), args, json) },
	}
	cmd.Flags().BoolVar(&json, "json", false, "print one JSON array")
	return cmd
}

// listed names a run; an empty id means the sweep's latest.
type listed struct{ name, id string }

func (a *app) list(ctx context.Context, args []string, json bool) error {
	l, err := a.openRepo()
	if err != nil {
		return err
	}
	runs, err := a.runsToList(ctx, l, args)
	if err != nil {
		return err
	}
	// A schedule leaves hundreds of runs, and each takes a few requests.
	ended, _ := parallel.Map(runs, func(run listed) (*observation, error) { return a.observeIfEnded(ctx, l, run), nil })
	observer := observer{app: a}
	defer observer.close()
	all := []observation{}
	for i, run := range runs {
		if ended[i] != nil {
			all = append(all, *ended[i])
			continue
		}
		s, err := a.findRun(ctx, run.name, run.id)
		if errors.Is(err, repo.ErrUnknown) || errors.Is(err, artifacts.ErrDamaged) {
			a.console.Printf("%v", err) // one bad run must not hide the others
			continue
		} else if err != nil {
			return err
		}
		seen, err := observer.observe(ctx, s)
		if err != nil {
			return err
		}
		all = append(all, seen)
	}
	slices.SortFunc(all, func(x, y observation) int { return y.Created.Compare(x.Created) })
	if json {
		return a.printJSON(all)
	}
	if len(all) == 0 {
		a.console.Printf("The project %s has no sweeps yet; start one with `pcsweep run`.", a.project)
		return nil
	}
	out := render.NewAligned(a.out)
	out.Row("name", "status", "progress", "started", "run")
	for _, seen := range all {
		out.Row(seen.Name, seen.Status, describeProgress(seen.Trials, nil), seen.Created.Local().Format(time.DateTime), seen.Run)
	}
	return out.Flush()
}

// observeIfEnded needs only the store. It returns nil for a run that has not ended or cannot be read.
func (a *app) observeIfEnded(ctx context.Context, l *repo.Repo, run listed) *observation {
	found, err := l.Find(ctx, a.project, run.name, run.id)
	if err != nil {
		return nil
	}
	ended, err := l.Ended(ctx, found)
	if err != nil || ended == nil {
		return nil
	}
	seen, err := observeEnded(ctx, stored{Run: found, repo: l}, ended)
	if err != nil {
		return nil
	}
	return &seen
}

func (a *app) runsToList(ctx context.Context, l *repo.Repo, args []string) (runs []listed, err error) {
	if len(args) == 0 {
		names, err := l.Sweeps(ctx, a.project)
		for _, name := range names {
			runs = append(runs, listed{name: name})
		}
		return runs, err
	}
	if _, err := l.Find(ctx, a.project, args[0], ""); errors.Is(err, repo.ErrUnknown) {
		return nil, err
	}
	ids, err := l.RunIDs(ctx, a.project, args[0])
	for _, id := range ids {
		runs = append(runs, listed{args[0], id})
	}
	return runs, err
}
