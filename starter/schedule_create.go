package starter

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"
	_ "time/tzdata" // so that --timezone works on any machine

	"github.com/spf13/cobra"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

type scheduleOptions struct {
	sweepFlags
	cron, timezone string
	freshSeeds     bool
}

func (a *app) scheduleCreateCommand() *cobra.Command {
	var o scheduleOptions
	cmd := &cobra.Command{
		Use:   "create FILE --cron EXPR",
		Short: "Create or update the schedule of a sweep",
		Long: `Create runs a sweep at the times of a cron expression, under up or on a cluster.
Creating it again updates it. A tick is skipped while the last run is still going.`,
		Example: `  pcsweep schedule create sweep.yaml --cron "0 2 * * *" --timezone Europe/Oslo --fresh-seeds`,
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := o.read(cmd.Context(), args)
			if err != nil {
				return err
			}
			if _, err := time.LoadLocation(o.timezone); err != nil || o.timezone == "Local" {
				return usagef("--timezone: %q is no name such as Europe/Oslo or UTC", o.timezone)
			}
			return a.withScheduler(cmd.Context(), func(c *connection, l *repo.Repo) error { return a.createSchedule(cmd.Context(), &o, source, c, l) })
		},
	}
	o.bind(cmd)
	cmd.Flags().StringVar(&o.cron, "cron", "", "when to run: a cron `expression`, or one such as @daily or \"@every 6h\"")
	cmd.Flags().StringVar(&o.timezone, "timezone", "UTC", "the `zone` of the expression's times")
	cmd.Flags().BoolVar(&o.freshSeeds, "fresh-seeds", false, "at each tick, add as many new seeds as the file has")
	_ = cmd.MarkFlagRequired("cron") // it was just defined
	return cmd
}

func (a *app) createSchedule(ctx context.Context, o *scheduleOptions, source *source, c *connection, l *repo.Repo) error {
	if c.local != nil {
		if err := requireDevice(source.spec.Device); err != nil {
			return err
		}
	}
	var afresh []int
	for i, d := range source.spec.Datasets {
		paths, secrets := locationsOf(d)
		if secrets || paths && c.local == nil {
			a.console.Printf("%s: took a snapshot, since workers open no local path and keep no secret address; create the schedule again when the data changes", d.Name)
		} else if paths {
			afresh = append(afresh, i)
		}
	}
	if source.spec.Command != nil {
		a.console.Printf("Took a snapshot of the command's files; create the schedule again when they change.")
	}
	sub, err := a.stage(ctx, l, source)
	if err != nil {
		return err
	}
	sub.run.Schedule = sub.fingerprint()
	for _, i := range afresh {
		if sub.run.Base, err = filepath.Abs(source.dir); err != nil {
			return err
		}
		sub.infos[i] = nil
	}

	id := protocol.WorkflowID(a.project, sub.run.Name)
	spec := client.ScheduleSpec{CronExpressions: []string{o.cron}, TimeZoneName: o.timezone}
	tick := protocol.TickInput{
		Schedule: sub.run.Run, Pool: c.poolFor(source.spec), Searchable: a.searchable(ctx, c),
		Webhook: source.spec.Webhook, Dashboard: c.pageOf(sub.run.Run),
	}
	action := &client.ScheduleWorkflowAction{
		ID: id + "/tick", Workflow: protocol.TickWorkflow, TaskQueue: protocol.ControlQueue(artifacts.StoreFormat),
		Args:          []any{tick},
		StaticSummary: protocol.Markdown(sub.run.Name + ", on its schedule"),
	}
	// Temporal goes first, so that an expression which it refuses changes nothing.
	handle, verb, err := c.putSchedule(ctx, id, spec, action)
	if _, invalid := errors.AsType[*serviceerror.InvalidArgument](err); invalid {
		return usagef("--cron %q: %w", o.cron, err)
	} else if err != nil {
		return err
	}
	err = l.SaveSchedule(ctx, &repo.Schedule{Template: sub.run, Snapshots: sub.infos, FreshSeeds: o.freshSeeds, Cron: o.cron, Timezone: o.timezone})
	if err != nil {
		return err
	}
	described, err := handle.Describe(ctx)
	if err == nil {
		a.console.Printf("%s the schedule %s; next: %s.", verb, sub.run.Name, nextTimes(described, o.timezone))
	}
	return err
}

// locationsOf says whether a data set names any local path, and any address with a secret.
func locationsOf(d sweep.Dataset) (paths, secrets bool) {
	return slices.ContainsFunc(d.Locations(), func(at *string) bool { return *at != "" && !dataset.IsRemote(*at) }),
		slices.ContainsFunc(d.Locations(), func(at *string) bool { return dataset.Redact(*at) != *at })
}

func (c *connection) putSchedule(ctx context.Context, id string, spec client.ScheduleSpec, action client.ScheduleAction) (client.ScheduleHandle, string, error) {
	handle, err := c.ScheduleClient().Create(ctx, client.ScheduleOptions{ID: id, Spec: spec, Action: action, Overlap: enumspb.SCHEDULE_OVERLAP_POLICY_SKIP})
	if !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return handle, "Created", err
	}
	handle = c.ScheduleClient().GetHandle(ctx, id)
	return handle, "Updated", handle.Update(ctx, client.ScheduleUpdateOptions{DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
		in.Description.Schedule.Spec = &spec
		in.Description.Schedule.Action = action
		return &client.ScheduleUpdate{Schedule: &in.Description.Schedule}, nil
	}})
}
