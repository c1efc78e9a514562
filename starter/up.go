package starter

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
)

type upOptions struct {
	capacity
	port, uiPort uint16
	dashboard    uiOptions
}

func (a *app) upCommand() *cobra.Command {
	var o upOptions
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Keep the embedded Temporal, a worker and the dashboard running",
		Long: `Up keeps the embedded Temporal server, its UI, a worker and the dashboard running
until Ctrl-C. Other commands in this home attach to it. Sweeps that are unfinished
when it stops go on when it starts again.`,
		Example: "  pcsweep up &\n  pcsweep run sweep.yaml --detach",
		Args:    noArguments,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.up(cmd.Context(), o) },
	}
	o.bind(cmd)
	cmd.Flags().Uint16Var(&o.port, "port", 0, "Temporal's `port` on loopback (default: any free one)")
	cmd.Flags().Uint16Var(&o.uiPort, "ui-port", 0, "the UI's `port` on loopback (default: 8233, or else any free one)")
	cmd.Flags().Uint16Var(&o.dashboard.port, "dashboard-port", 0, "the dashboard's `port` on loopback (default: 8234, or else any free one)")
	return cmd
}

func (a *app) up(ctx context.Context, o upOptions) error {
	if a.onCluster() {
		return usagef("up runs the embedded Temporal, and a cluster is named; serve that with `pcsweep worker`, or unset TEMPORAL_ADDRESS")
	}
	l, err := a.openRepo()
	if err != nil {
		return err
	}
	c, err := a.connectOrHost(ctx, hosting{
		worker: a.workerOptions(l.Store, o.capacity), port: int(o.port), uiPort: int(o.uiPort), persistent: true, dashboard: &o.dashboard,
	})
	if err != nil {
		return err
	}
	defer c.close()
	if c.worker == nil {
		return usagef("another command already runs Temporal in %s, with its UI at %s", a.homeDir, c.local.UI)
	}
	a.console.Printf("Temporal: %s\nTemporal UI: %s\nDashboard: %s\nStore: %s\nReady with %s. Ctrl-C stops.",
		c.local.Address, c.local.UI, c.dashboard().link(), l.Store, phrase.Count(c.worker.Options.Slots, "slot"))
	select {
	case <-ctx.Done():
		return nil
	case err := <-c.worker.Failed():
		return err
	}
}

// awaitUp lets a command that needs up follow `pcsweep up &` at once. It comes before opening the store, which up may name.
func (a *app) awaitUp(ctx context.Context) {
	if !a.onCluster() {
		a.home().Await(ctx)
	}
}
