package starter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/repo/inventory"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// deletion holds the flags of a command that deletes.
type deletion struct{ yes, dryRun, json bool }

func (o *deletion) bind(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "delete without asking")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "say what would be deleted, and delete nothing")
	cmd.Flags().BoolVar(&o.json, "json", false, "print one JSON object")
}

type removeOptions struct {
	deletion
	run   string
	force bool
}

func (a *app) removeCommand() *cobra.Command {
	var o removeOptions
	cmd := &cobra.Command{
		Use:     "remove NAME",
		Aliases: []string{"rm"},
		Short:   "Delete a sweep, with the objects that no other sweep needs",
		Long: `Remove deletes a sweep's runs, and the trials, models and data that no other
sweep or schedule of any project needs. It asks first. The sweep must be neither
running nor scheduled. If it is cut short, the same command finishes it.`,
		Example: "  pcsweep remove quickstart --dry-run\n  pcsweep remove quickstart --yes",
		Args:    oneName,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.remove(cmd.Context(), o, args[0]) },
	}
	o.bind(cmd)
	cmd.Flags().StringVar(&o.run, "run", "", "delete only the run with this `id`, or its beginning")
	cmd.Flags().BoolVar(&o.force, "force", false, "delete a run that has not ended, when its Temporal server cannot be asked")
	return cmd
}

func (a *app) remove(ctx context.Context, o removeOptions, name string) error {
	l, err := a.openRepo()
	if err != nil {
		return err
	}
	ids, err := a.runsToRemove(ctx, l, name, o.run)
	if err != nil {
		return err
	}
	what := fmt.Sprintf("the sweep %s with %s", name, phrase.Count(len(ids), "run"))
	run := ""
	if o.run != "" {
		what = fmt.Sprintf("run %s of %s", ids[0], name)
		run = ids[0]
	}
	return a.delete(ctx, o.deletion, what, func(held *inventory.Inventory) (*inventory.Removal, error) {
		i := slices.IndexFunc(held.Sweeps, func(s *inventory.Sweep) bool { return s.Project == a.project && s.Name == name })
		switch {
		case i < 0:
			return nil, usagef("the store has no objects of the sweep %q", name)
		case held.Sweeps[i].Scheduled && run == "":
			return nil, usagef("the sweep %q has a schedule; delete that first with `pcsweep schedule delete %s`", name, phrase.ShellWord(name))
		}
		if err := a.requireIdle(ctx, l, name, o); err != nil {
			return nil, err
		}
		return held.Without(held.Sweeps[i], run)
	})
}

// runsToRemove goes by folders alone, so that a damaged run can be removed too.
func (a *app) runsToRemove(ctx context.Context, l *repo.Repo, name, prefix string) (ids []string, err error) {
	if sweep.CheckName(name) == nil {
		if ids, err = l.RunIDs(ctx, a.project, name); err != nil {
			return nil, err
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !strings.HasPrefix(id, prefix) })
	switch {
	case len(ids) == 0:
		_, err = l.Find(ctx, a.project, name, "")
		return nil, err
	case len(chosen) == 0:
		return nil, usagef("unknown run %q of %s %s", prefix, name, phrase.Hint("", ids))
	case prefix != "" && len(chosen) > 1:
		return nil, usagef("several runs start with %q, such as %s; give more of the id", prefix, phrase.Some(chosen))
	}
	return chosen, nil
}

// requireIdle refuses to delete a run that something still writes to.
func (a *app) requireIdle(ctx context.Context, l *repo.Repo, name string, o removeOptions) error {
	ids, err := a.runsToRemove(ctx, l, name, o.run)
	if err != nil {
		return err
	}
	observer := observer{app: a}
	defer observer.close()
	for _, id := range ids {
		s, err := a.findRun(ctx, name, id)
		if errors.Is(err, repo.ErrUnknown) || errors.Is(err, artifacts.ErrDamaged) {
			continue
		} else if err != nil {
			return err
		}
		switch seen, err := observer.observe(ctx, s); {
		case err != nil:
			return err
		case !seen.over() && seen.Workers != nil:
			return usagef("the sweep %q is %s; stop it first with `pcsweep cancel %s`", name, seen.Status, phrase.ShellWord(name))
		case !seen.over() && !o.force:
			return usagef("run %s has not ended, and its Temporal server did not say so; cancel it there, or add --force if it is not running", id)
		}
	}
	_, _ = observer.latest(ctx, name)
	if observer.connection != nil { // a server that cannot be asked explains nothing either
		if e, _ := observer.connection.latestOf(ctx, protocol.ExplainID(a.project, name)); e.running() && !observer.connection.isOrphan(e.memo) {
			return usagef("the sweep %q is being explained; stop that first with `pcsweep cancel %s`", name, phrase.ShellWord(name))
		}
	}
	return nil
}

// delete carries out the removal that choose returns, once the user agrees to it.
func (a *app) delete(ctx context.Context, o deletion, what string, choose func(*inventory.Inventory) (*inventory.Removal, error)) error {
	l, err := a.openRepo()
	if err != nil {
		return err
	}
	held, err := inventory.Take(ctx, l)
	if err != nil {
		return err
	}
	r, err := choose(held)
	if err != nil {
		return err
	}
	described := fmt.Sprintf("%s: %s", what, describeSize(r.Size))
	if r.Trials > 0 {
		described += ", among them the results of " + phrase.Count(r.Trials, "trial")
	}
	switch {
	case r.Empty():
		a.console.Printf("There is nothing to delete.")
	case o.dryRun:
		a.console.Printf("Would delete %s.", described)
	case o.yes:
		if err := r.Apply(ctx); err != nil {
			return err
		}
		a.console.Printf("Deleted %s.", described)
	default:
		if asked, yes := a.console.Ask(ctx, "Delete "+described+"?"); !asked {
			return usagef("this would delete %s; add --yes to do so", described)
		} else if !yes {
			return errors.New("nothing was deleted")
		}
		o.yes = true
		return a.delete(ctx, o, what, choose) // others may have come to need some of it meanwhile
	}
	if o.json {
		return a.printJSON(r)
	}
	return nil
}
