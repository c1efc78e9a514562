package starter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
	"github.com/pcsweep/pcsweep/worker"
)

type workOptions struct {
	capacity
	pools, passEnv []string
	allowCommands  bool
	device, listen string
}

func (a *app) workerCommand() *cobra.Command {
	var o workOptions
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Serve pools of a Temporal cluster",
		Long: `Worker serves pools until it is stopped. The pool control runs workflows, ingest
and analysis; cpu runs preparation and, unless a sweep names another pool,
training. With --device cuda it has a slot for each visible GPU. It logs JSON to
standard error.`,
		Example: "  pcsweep worker --temporal temporal:7233 --store s3://sweeps\n  pcsweep worker --pool cpu --slots 8\n  pcsweep worker --pool gpu --device cuda",
		Args: func(cmd *cobra.Command, args []string) error {
			for _, pool := range o.pools {
				if err := sweep.CheckName(pool); err != nil {
					return fmt.Errorf("--pool: %w", err)
				}
			}
			return errors.Join(cobra.NoArgs(cmd, args), checkDevice(o.device))
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.work(cmd.Context(), o, jsonLogs(cmd.ErrOrStderr()))
		},
	}
	cmd.Flags().StringSliceVar(&o.pools, "pool", nil, "`name` of a pool to serve; may be repeated (default: control and cpu)")
	o.bind(cmd)
	cmd.Flags().StringVar(&o.device, "device", sweep.CPU, "`device` to train on, cpu or cuda")
	cmd.Flags().StringVar(&o.listen, "listen", "", "`address` on which to serve /healthz, /readyz and /metrics, such as 127.0.0.1:9090")
	cmd.Flags().BoolVar(&o.allowCommands, "allow-commands", false, "run the programs that sweeps name; whoever can submit a sweep can then run anything here")
	cmd.Flags().StringSliceVar(&o.passEnv, "pass-env", nil, "`name` of an environment variable to pass on to those programs; may be repeated")
	return cmd
}

func (a *app) work(ctx context.Context, o workOptions, logs slog.Handler) error {
	if err := requireDevice(o.device); err != nil {
		return err
	}
	l, err := a.openLedger()
	if err != nil {
		return err
	}
	if o.listen != "" {
		a.metrics = worker.NewMetrics()
	}
	c, err := a.connect(ctx, logs)
	if err != nil {
		return err
	} else if c == nil {
		return usagef("a worker needs a cluster; name one with --temporal or TEMPORAL_ADDRESS, or use `pcsweep up` on one machine")
	}
	defer c.close()
	options := a.workerOptions(l.Store, o.capacity)
	options.Pools, options.Device = o.pools, cmp.Or(o.device, sweep.CPU)
	options.AllowCommands, options.PassEnv = o.allowCommands, o.passEnv
	w, err := worker.Start(ctx, c.Client, options)
	if err != nil {
		return err
	}
	server := &http.Server{ReadHeaderTimeout: dialTimeout}
	defer server.Close() // it answers while the worker drains
	defer w.Stop()
	if o.listen != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.listen)
		if err != nil {
			return fmt.Errorf("--listen: %w", err)
		}
		server.Handler = w.Handler(a.metrics)
		go func() { _ = server.Serve(listener) }()
	}
	slog.New(logs).Info("worker ready", "pools", w.Options.Pools, "device", o.device, "slots", w.Options.Slots, "memory", w.Options.Memory, "store", l.Store.String())
	select {
	case <-ctx.Done():
		return nil
	case err := <-w.Failed():
		if errors.Is(err, gpu.ErrLost) && o.listen != "" {
			slog.New(logs).Error("worker unhealthy; it takes no more work, and must be restarted", "cause", err)
			<-ctx.Done()
			return nil
		}
		return err
	}
}
