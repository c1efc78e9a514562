package starter

import (
	"context"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "cancel NAME",
		Short:   "Stop a sweep, keeping its finished trials",
		Example: "  pcsweep cancel quickstart",
		Args:    oneName,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.cancel(cmd.Context(), args[0]) },
	}
}

// steer finds a sweep's running workflow, and passes it to act. It starts the
// home's server if need be, since a sweep from `up` waits there for its return.
func (a *app) steer(ctx context.Context, name string, act func(*connection, *execution, stored) error) error {
	s, err := a.findRun(ctx, name, "")
	if err != nil {
		return err
	}
	if ended, err := s.ledger.Ended(ctx, s.Run); err != nil {
		return err
	} else if ended != nil {
		return usagef("the sweep %q is not running; its status is %s", name, ended.Status)
	}
	c, err := a.connectOrHost(ctx, hosting{worker: a.workerOptions(s.ledger.Store, capacity{})})
	if err != nil {
		return err
	}
	defer a.leave(ctx, c)
	e, err := c.latest(ctx, s.Project, s.Name)
	if err != nil {
		return err
	} else if !e.running() || e.memo.Run != s.ID {
		return usagef("the sweep %q is not running on this Temporal server", name)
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
			a.console.Printf("Cancelled %s with %d of %d trials stored.", s.Name, outcome.Trials.Finished(), outcome.Trials.Total)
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
	if err = c.terminate(ctx, e.GetExecution(), "cancelled with pcsweep cancel"); err == nil {
		a.console.Printf("Cancelled the explanations of %s; those that are finished are kept.", name)
	}
	return true, err
}
