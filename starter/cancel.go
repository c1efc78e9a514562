package starter

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

func (a *app) cancelCommand() *cobra.Command {
	var trial string
	cmd := &cobra.Command{
		Use:     "cancel NAME",
		Short:   "Stop a sweep, keeping its finished trials, or stop one trial",
		Example: "  pcsweep cancel quickstart\n  pcsweep cancel quickstart --trial 3fa9",
		Args:    oneName,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("trial") {
				return a.cancelTrial(cmd.Context(), args[0], trial)
			}
			return a.cancel(cmd.Context(), args[0])
		},
	}
	cmd.Flags().StringVar(&trial, "trial", "", "stop only the trial with this `id` or beginning; it counts as failed, and the sweep goes on")
	return cmd
}

// cancelTrial leaves a mark in the store, which the trial's worker finds.
func (a *app) cancelTrial(ctx context.Context, name, prefix string) error {
	s, err := a.findRun(ctx, name, "")
	if err != nil {
		return err
	}
	place, err := s.repo.FindTrial(ctx, a.project, prefix)
	if err != nil {
		return err
	}
	for other, err := range s.repo.Places(ctx, a.project, place.ID) {
		if err != nil {
			return err
		}
		if other.Run.ID == s.ID {
			place = other
			break
		}
	}
	if place.Run.ID != s.ID {
		return usagef("trial %s is not in the latest run of %q; `pcsweep status %s` shows those that are running", place.ID, name, phrase.ShellWord(name))
	}
	if s.Spec.Command == nil && s.Spec.Device == sweep.CUDA {
		return usagef("the trials of this sweep train together on a GPU, and cannot be stopped one by one")
	}
	over, err := isOver(ctx, s.repo, place)
	if err != nil {
		return err
	}
	if over {
		return usagef("trial %s is not running any more", place.ID)
	}
	if err := s.repo.Cancel(ctx, s.Run, place.ID); err != nil {
		return err
	}
	a.console.Printf("Trial %s stops within a few seconds, or a few seconds after it starts. The sweep goes on.", place.ID)
	return nil
}

// steer finds a sweep's running workflow, and passes it to act. It starts the
// home's server if need be, since a sweep from `up` waits there for its return.
func (a *app) steer(ctx context.Context, name string, act func(*connection, *execution, stored) error) error {
	s, err := a.findRun(ctx, name, "")
	if err != nil {
		return err
	}
	if ended, err := s.repo.Ended(ctx, s.Run); err != nil {
		return err
	} else if ended != nil {
		return usagef("the sweep %q is not running; its status is %s, and `pcsweep run` with its file computes whatever is missing", name, ended.Status)
	}
	c, err := a.connectOrHost(ctx, hosting{worker: a.workerOptions(s.repo.Store, capacity{})})
	if err != nil {
		return err
	}
	defer a.leave(ctx, c)
	e, err := c.latest(ctx, s.Project, s.Name)
	if err != nil {
		return err
	} else if !e.running() || e.memo.Run != s.ID {
		return usagef("the sweep %q is not running on this Temporal server; if it runs on another, name that with --temporal", name)
	}
	return act(c, e, s)
}

// cancel terminates the workflow and records the end itself, so that it works
// when no worker is running.
func (a *app) cancel(ctx context.Context, name string) error {
	if stopped, err := a.cancelExplaining(ctx, name); stopped {
		return err
	}
	return a.steer(ctx, name, func(c *connection, e *execution, s stored) error {
		if err := c.terminate(ctx, e.GetExecution(), "cancelled with pcsweep cancel"); err != nil {
			return err
		}
		outcome, err := recordEnd(ctx, s, protocol.Cancelled, "")
		if err == nil {
			a.console.Printf("Cancelled %s with %s.", s.Name, storedSoFar(outcome.Trials, outcome.Trials.Total))
		}
		return err
	})
}

// cancelExplaining stops `pcsweep explain`, unless the sweep itself is running.
// A server that cannot be asked is left for steer to report.
func (a *app) cancelExplaining(ctx context.Context, name string) (stopped bool, err error) {
	c, err := a.connect(ctx, slog.DiscardHandler)
	if c == nil || err != nil {
		return false, err
	}
	defer c.close()
	if e, err := c.latest(ctx, a.project, name); err != nil || e.running() {
		return false, err
	}
	e, err := c.latestOf(ctx, protocol.ExplainID(a.project, name))
	if !e.running() {
		return false, err
	}
	err = c.terminate(ctx, e.GetExecution(), "cancelled with pcsweep cancel")
	if err == nil {
		a.console.Printf("Cancelled the explanations of %s; those that are finished are kept.", name)
	}
	return true, err
}

// storedSoFar says how far a run came. Failed trials count apart, since they have no result and will run again.
func storedSoFar(trials protocol.Counts, total int) string {
	stored := fmt.Sprintf("%d of %d trials stored", trials.Finished()-trials.Failed, total)
	if trials.Failed > 0 {
		return fmt.Sprintf("%s, and %d failed", stored, trials.Failed)
	}
	return stored
}
