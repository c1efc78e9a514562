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
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return oneName(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.list(cmd.Context(), args, json) },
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
	found, err := parallel.Map(runs, func(run listed) (foundRun, error) { return a.findListed(ctx, l, run) })
	if err != nil {
		return err
	}
	observer := observer{app: a}
	defer observer.close()
	all := []observation{}
	for _, run := range found {
		if run.unreadable != nil {
			a.console.Printf("%v", run.unreadable) // one bad run must not hide the others
			continue
		}
		seen, err := observer.observeGiven(ctx, run.stored, run.ended)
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

// foundRun is what the store says of a listed run.
type foundRun struct {
	stored
	ended      *repo.Ended
	unreadable error
}

func (a *app) findListed(ctx context.Context, l *repo.Repo, run listed) (foundRun, error) {
	s, err := a.findRunIn(ctx, l, run.name, run.id)
	if errors.Is(err, repo.ErrUnknown) || errors.Is(err, artifacts.ErrDamaged) {
		return foundRun{unreadable: err}, nil
	} else if err != nil {
		return foundRun{}, err
	}
	ended, err := l.Ended(ctx, s.Run)
	return foundRun{stored: s, ended: ended}, err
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
