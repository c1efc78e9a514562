package starter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/api/serviceerror"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
	"github.com/pcsweep/pcsweep/worker"
)

type workOptions struct {
	capacity
	pools, passEnv       []string
	allowCommands        bool
	device, listen, name string
	exitWhenIdle         time.Duration
}

func (a *app) workerCommand() *cobra.Command {
	var o workOptions
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Serve pools of a Temporal cluster",
		Long: `Worker serves pools until it is stopped. The pool control runs workflows, ingest
and analysis; cpu runs preparation and, unless a sweep names another pool,
training. With --device cuda it trains on each visible GPU. It waits for Temporal
and the store if they are not up yet, and logs JSON to standard error.`,
		Example: "  pcsweep worker --temporal temporal:7233 --store s3://sweeps\n  pcsweep worker --pool cpu --slots 8\n  pcsweep worker --pool gpu --device cuda",
		Args: func(cmd *cobra.Command, args []string) error {
			return errors.Join(noArguments(cmd, args), checkPools(o.pools), checkDevice(o.device), o.checkIdle())
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.work(cmd.Context(), o, jsonLogs(cmd.ErrOrStderr()))
		},
	}
	cmd.Flags().StringSliceVar(&o.pools, "pool", nil, "`name` of a pool to serve; may be repeated (default: control and cpu)")
	o.bind(cmd)
	cmd.Flags().StringVar(&o.name, "name", "", "the worker's `name` in messages and lists, which no other may have (default: PID@HOST)")
	cmd.Flags().StringVar(&o.device, "device", sweep.CPU, "`device` to train on, cpu or cuda")
	cmd.Flags().StringVar(&o.listen, "listen", "", "`address` on which to serve /healthz, /readyz and /metrics, such as 127.0.0.1:9090")
	cmd.Flags().DurationVar(&o.exitWhenIdle, "exit-when-idle", 0, "exit after this `time` with nothing to do, such as 2m; for workers that an autoscaler or a batch job starts")
	cmd.Flags().BoolVar(&o.allowCommands, "allow-commands", false, "run the programs that sweeps name; whoever can submit a sweep can then run anything here")
	cmd.Flags().StringSliceVar(&o.passEnv, "pass-env", nil, "`name` of an environment variable to pass on to those programs; may be repeated")
	return cmd
}

func (o *workOptions) checkIdle() error {
	if o.exitWhenIdle < 0 {
		return errors.New("--exit-when-idle must not be negative")
	}
	if o.exitWhenIdle > 0 && (o.pools == nil || slices.Contains(o.pools, protocol.ControlPool)) {
		return errors.New("--exit-when-idle does not go with the pool control, which sweeps and schedules always need; name the other pools with --pool")
	}
	return nil
}

func checkPools(pools []string) error {
	for _, pool := range pools {
		if err := sweep.CheckName(pool); err != nil {
			return fmt.Errorf("--pool: %w", err)
		}
	}
	return nil
}

func (a *app) work(ctx context.Context, o workOptions, logs slog.Handler) error {
	if err := requireDevice(o.device); err != nil {
		return err
	}
	if !a.onCluster() && a.home().Running() == nil {
		return usagef("a worker needs a cluster; name one with --temporal or TEMPORAL_ADDRESS, or use `pcsweep up` on one machine")
	}
	l, err := a.openRepo()
	if err != nil {
		return err
	}
	probes := &probes{}
	if o.listen != "" {
		a.metrics = worker.NewMetrics()
		stop, err := probes.listen(ctx, o.listen)
		if err != nil {
			return fmt.Errorf("--listen: %w", err)
		}
		defer stop() // they answer while the worker drains
	}
	logger := slog.New(logs)
	options := a.workerOptions(l.Store, o.capacity)
	options.Name = o.name
	options.Pools = o.pools
	options.Device = cmp.Or(o.device, sweep.CPU)
	options.AllowCommands = o.allowCommands
	options.PassEnv = o.passEnv
	options.Logger = logger

	c, w, err := a.awaitStart(ctx, options, probes)
	if ctx.Err() != nil && w == nil {
		return nil
	} else if err != nil {
		return err
	}
	defer c.close()
	defer w.Stop()
	if o.listen != "" {
		probes.set(w.Handler(a.metrics))
	}
	logger.Info("worker ready", "name", w.Options.Name, "pools", w.Options.Pools, "device", o.device, "slots", w.Options.Slots, "memory", w.Options.Memory, "store", l.Store.String())
	return awaitEnd(ctx, w, o)
}

// awaitEnd returns once the worker is told to stop, has failed, or has been idle for long enough.
func awaitEnd(ctx context.Context, w *worker.Worker, o workOptions) error {
	for {
		var mayBeIdle <-chan time.Time
		if o.exitWhenIdle > 0 {
			left := o.exitWhenIdle - w.IdleTime()
			if left <= 0 {
				w.Options.Logger.Info("worker exits, since it is idle")
				return nil
			}
			mayBeIdle = time.After(left)
		}
		select {
		case <-mayBeIdle:
		case <-ctx.Done():
			return nil
		case err := <-w.Failed():
			if !errors.Is(err, gpu.ErrLost) || o.listen == "" {
				return err
			}
			w.Options.Logger.Error("worker unhealthy; it takes no more work, and must be restarted", "cause", err)
			<-ctx.Done()
			return nil
		}
	}
}

// awaitStart starts the worker once Temporal and the store are up, since pods start in any order.
func (a *app) awaitStart(ctx context.Context, options worker.Options, probes *probes) (*connection, *worker.Worker, error) {
	const pause, logInterval = time.Second, 30 * time.Second
	var loggedAt time.Time
	for {
		c, w, err := a.startWorker(ctx, options)
		if err == nil || !isNotUpYet(err) {
			return c, w, err
		}
		probes.set(waitingFor(err))
		if time.Since(loggedAt) > logInterval {
			options.Logger.Warn("worker waits", "cause", err)
			loggedAt = time.Now()
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		}
	}
}

func (a *app) startWorker(ctx context.Context, options worker.Options) (*connection, *worker.Worker, error) {
	c, err := a.connect(ctx, options.Logger.Handler())
	if err != nil {
		return nil, nil, err
	} else if c == nil {
		return nil, nil, errServerGone
	}
	options.Namespace = c.namespace
	var w *worker.Worker
	err = c.cluster().Check(ctx)
	if err == nil {
		w, err = worker.Start(ctx, c.Client, options)
	}
	if err != nil {
		c.close()
		return nil, nil, err
	}
	return c, w, nil
}

func isNotUpYet(err error) bool {
	_, away := errors.AsType[*serviceerror.Unavailable](err)
	_, slow := errors.AsType[*serviceerror.DeadlineExceeded](err)
	_, noNamespace := errors.AsType[*serviceerror.NamespaceNotFound](err)
	return away || slow || noNamespace || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, artifacts.ErrUnavailable)
}
