package starter

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/sdk/client"

	"github.com/pcsweep/pcsweep/internal/cluster"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/repo"
)

// The list shows this many times to come and outcomes past.
const ticksShown = 3

type scheduleState struct {
	Name       string      `json:"name"`
	Cron       string      `json:"cron"`
	Timezone   string      `json:"timezone"`
	FreshSeeds bool        `json:"fresh_seeds"`
	State      string      `json:"state"`
	Next       []time.Time `json:"next"`
	// Last starts with the latest run.
	Last []runState `json:"last"`
	next string
}

func (a *app) scheduleListCommand() *cobra.Command {
	var json bool
	cmd := &cobra.Command{
		Use: "list", Short: "List schedules, with their next times and last outcomes", Example: "  pcsweep schedule list", Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withScheduler(cmd.Context(), func(c *connection, l *repo.Repo) error { return a.listSchedules(cmd.Context(), c, l, json) })
		},
	}
	cmd.Flags().BoolVar(&json, "json", false, "print one JSON array")
	return cmd
}

func (a *app) listSchedules(ctx context.Context, c *connection, l *repo.Repo, json bool) error {
	names, err := l.Schedules(ctx, a.project)
	all := make([]scheduleState, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		all[i], err = a.scheduleState(ctx, c, l, names[i])
	}
	if err != nil {
		return err
	} else if json {
		return a.printJSON(all)
	}
	out := render.NewAligned(a.out)
	out.Row("name", "cron", "state", "next", "last")
	for _, s := range all {
		var last []string
		for _, run := range s.Last {
			last = append(last, string(run.Status))
		}
		out.Row(s.Name, s.Cron, s.State, s.next, strings.Join(last, ", "))
	}
	return out.Flush()
}

func (a *app) scheduleState(ctx context.Context, c *connection, l *repo.Repo, name string) (scheduleState, error) {
	stored, err := l.Schedule(ctx, a.project, name)
	if err != nil {
		return scheduleState{}, err
	}
	s := scheduleState{Name: name, Cron: stored.Cron, Timezone: stored.Timezone, FreshSeeds: stored.FreshSeeds, Next: []time.Time{}, Last: []runState{}}
	state, described, err := c.describeSchedule(ctx, a.project, name)
	if err != nil {
		return s, err
	}
	s.State = state
	if described != nil {
		s.Next = append(s.Next, described.Info.NextActionTimes...)
		s.next = nextTimes(described, s.Timezone)
	}
	ids, err := l.RunIDs(ctx, a.project, name)
	observer := observer{app: a}
	defer observer.close()
	for _, id := range slices.Backward(ids) {
		if run, err := a.findRun(ctx, name, id); err == nil && run.Schedule != "" {
			seen, err := observer.observe(ctx, run)
			s.Last = append(s.Last, seen.runState)
			if err != nil || len(s.Last) == ticksShown {
				return s, err
			}
		}
	}
	return s, err
}

// describeSchedule returns a description only of a schedule that is active.
func (c *connection) describeSchedule(ctx context.Context, project, name string) (state string, active *client.ScheduleDescription, err error) {
	described, err := c.schedule(ctx, project, name).Describe(ctx)
	switch {
	case cluster.IsNotFound(err):
		return "not on this server", nil, nil
	case err != nil:
		return "", nil, err
	case described.Schedule.State.Paused:
		return "paused", nil, nil
	}
	return "active", described, nil
}

func nextTimes(described *client.ScheduleDescription, timezone string) string {
	zone, err := time.LoadLocation(timezone)
	if err != nil {
		zone = time.UTC
	}
	var times []string
	for _, next := range described.Info.NextActionTimes[:min(ticksShown, len(described.Info.NextActionTimes))] {
		times = append(times, next.In(zone).Format("2006-01-02 15:04 MST"))
	}
	if times == nil {
		return "never"
	}
	return strings.Join(times, ", ")
}
