package starter

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/spf13/cobra"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cluster"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
)

func (a *app) scheduleCommand() *cobra.Command {
	return groupCommand("schedule", "Run a sweep on a schedule", `  pcsweep schedule create sweep.yaml --cron "0 2 * * *"`,
		a.scheduleCreateCommand(), a.scheduleListCommand(),
		a.scheduleAction("pause", "Stop a schedule's ticks", "is paused", func(ctx context.Context, h client.ScheduleHandle) error {
			return h.Pause(ctx, client.SchedulePauseOptions{})
		}),
		a.scheduleAction("resume", "Let a paused schedule tick again", "is resumed", func(ctx context.Context, h client.ScheduleHandle) error {
			return h.Unpause(ctx, client.ScheduleUnpauseOptions{})
		}),
		a.scheduleAction("trigger", "Run a schedule now, unless it is running", "is triggered", func(ctx context.Context, h client.ScheduleHandle) error {
			return h.Trigger(ctx, client.ScheduleTriggerOptions{Overlap: enumspb.SCHEDULE_OVERLAP_POLICY_SKIP})
		}),
		a.scheduleAction("delete", "Delete a schedule, keeping its runs", "is deleted; its runs are kept", func(ctx context.Context, h client.ScheduleHandle) error {
			return h.Delete(ctx)
		}))
}

// withScheduler needs a server that will still be there at the next tick.
func (a *app) withScheduler(ctx context.Context, act func(*connection, *repo.Repo) error) error {
	a.awaitUp(ctx)
	l, err := a.openRepo()
	if err != nil {
		return err
	}
	c, err := a.connect(ctx, slog.DiscardHandler)
	if err != nil {
		return err
	} else if c != nil {
		defer c.close()
	}
	if c == nil || !c.outlivesCommand() {
		return usagef("a schedule needs something to keep it; start `pcsweep up` first, or name a cluster with --temporal")
	}
	return act(c, l)
}

func (c *connection) schedule(ctx context.Context, project, name string) client.ScheduleHandle {
	return c.ScheduleClient().GetHandle(ctx, protocol.WorkflowID(project, name))
}

func (a *app) scheduleAction(verb, short, done string, act func(context.Context, client.ScheduleHandle) error) *cobra.Command {
	run := func(ctx context.Context, name string, c *connection, l *repo.Repo) error {
		names, err := l.Schedules(ctx, a.project)
		if err != nil {
			return err
		}
		err = act(ctx, c.schedule(ctx, a.project, name))
		if verb == "delete" && (err == nil || cluster.IsNotFound(err)) && slices.Contains(names, name) {
			err = l.Store.Delete(ctx, artifacts.ScheduleKey(a.project, name))
		}
		if cluster.IsNotFound(err) {
			return usagef("Temporal has no schedule %q %s", name, phrase.Hint(name, names))
		} else if err == nil {
			a.console.Printf("The schedule %s %s.", name, done)
		}
		return err
	}
	return &cobra.Command{
		Use: verb + " NAME", Short: short, Example: "  pcsweep schedule " + verb + " nightly",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one schedule; `pcsweep schedule list` shows them")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withScheduler(cmd.Context(), func(c *connection, l *repo.Repo) error { return run(cmd.Context(), args[0], c, l) })
		},
	}
}
