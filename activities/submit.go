package activities

import (
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// submit stores a schedule's sweep as a new run. It returns nil for a tick that
// an earlier run has made up for, as after an outage.
func (j *job) submit(ctx context.Context, in protocol.Submission) (*protocol.SweepInput, error) {
	schedule, err := j.repo.Schedule(ctx, in.Schedule.Project, in.Schedule.Name)
	if err != nil {
		return nil, j.blameStore(ctx, in.Schedule, err)
	}
	run := schedule.Template
	if _, err := knownStudy(run); err != nil { // storing it again would drop what this release does not know
		return nil, err
	}
	run.Format = artifacts.StoreFormat // an earlier release may have made the schedule
	run.Created = in.Now.UTC()
	run.ID = repo.RunID(in.Now, in.Token)
	before, err := j.repo.Before(ctx, run.Run, func(r *repo.Run) bool { return r.Schedule == run.Schedule })
	if err != nil {
		return nil, err
	} else if before != nil && !in.Due.IsZero() && in.Due.Before(before.Created.Truncate(time.Second)) {
		return nil, nil
	}
	if before != nil && schedule.FreshSeeds {
		run.Spec.Seeds = withFreshSeeds(before.Spec, len(run.Spec.Seeds))
	}
	input := run.Input(in.Pool, in.Searchable)
	if in.Dashboard != "" {
		input.Dashboard = in.Dashboard + url.PathEscape(run.ID)
	}
	return &input, j.repo.Submit(ctx, run, schedule.Snapshots)
}

// withFreshSeeds adds seeds to an earlier run's, as far as the limit on trials allows.
func withFreshSeeds(before *sweep.Spec, more int) []int64 {
	seeds := slices.Clone(before.Seeds)
	next := slices.Max(before.Seeds) + 1
	for i := range min(more, (sweep.MaxTrials-before.Trials())/(before.Trials()/len(seeds))) {
		seeds = append(seeds, next+int64(i))
	}
	return seeds
}
