package starter

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

func (a *app) pauseCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "pause NAME",
		Short:   "Free a sweep's slots, keeping its finished trials and checkpoints",
		Example: "  pcsweep pause quickstart",
		Args:    oneName,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.signal(cmd.Context(), args[0], protocol.PauseSignal, protocol.Paused)
		},
	}
}

func (a *app) resumeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "resume NAME",
		Short:   "Let a paused sweep go on",
		Example: "  pcsweep resume quickstart",
		Args:    oneName,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.signal(cmd.Context(), args[0], protocol.ResumeSignal, protocol.Running)
		},
	}
}

func (a *app) signal(ctx context.Context, name, signal string, want protocol.Status) error {
	return a.steer(ctx, name, func(c *connection, e *execution, _ stored) error {
		if err := c.SignalWorkflow(ctx, e.GetExecution().GetWorkflowId(), e.GetExecution().GetRunId(), signal, time.Now()); err != nil {
			return err
		}
		// A query is answered only after the signals before it.
		if now, err := c.snapshot(ctx, e.GetExecution()); err != nil {
			a.console.Printf("%s will be %s once a worker of the pool control takes the signal.", name, want)
		} else {
			a.console.Printf("%s is %s, at %s.", name, now.Status, describeProgress(now.Trials, nil))
		}
		return nil
	})
}
