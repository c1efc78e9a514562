package activities

import (
	"context"
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/executor"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// planExplanations stores the packs of what a request asks of a data set and the store
// lacks, and with it any damaged explanation of an earlier request.
func (j *job) planExplanations(ctx context.Context, in protocol.DatasetRef) (out protocol.Planned, err error) {
	runner, err := executor.Explaining(j.study.NewRunner(&repo.Workspace{Records: &repo.Records{Run: j.run}}), j.study.Name)
	if err != nil {
		return out, err
	}
	part, _, err := j.part(ctx, in)
	if err != nil {
		return out, err
	}
	requests, err := j.repo.Requests(ctx, j.run, j.study.Study)
	if err != nil {
		return out, err
	}
	request := requests.Get(in.Request)
	if request == nil {
		return out, artifacts.Damaged(j.config.Store, j.run.Keys().Request(in.Request))
	}
	name := part.Info.Name
	rows := slices.Concat(slices.Collect(part.Rows())...)
	missing, err := parallel.Map(rows, func(row scheduler.Row) ([]sweep.Job, error) {
		if row.Status() != trial.OK {
			return nil, nil
		}
		return requests.Missing(ctx, name, row.Trial, in.Request)
	})
	if err != nil {
		return out, err
	}

	plan := &scheduler.Plan{}
	var items []scheduler.Item
	modelless := map[trial.Status]int{}
	for i, row := range rows {
		switch {
		case len(missing[i]) > 0:
			plan.Trials.Total++
			items = append(items, scheduler.Item{Trial: row.Trial, Jobs: missing[i]})
		case !request.Selects(name, row.Trial):
		case row.Status() == trial.OK:
			plan.Trials.Add(protocol.Counts{Total: 1, Reused: 1})
		default:
			modelless[row.Status()]++
		}
	}
	for _, status := range []trial.Status{trial.Diverged, trial.Failed, trial.Stopped} {
		if n := modelless[status]; n > 0 {
			plan.Notes = append(plan.Notes, fmt.Sprintf("%s: %s %s, which leaves no model to explain", name, phrase.Count(n, "trial"), status))
		}
	}
	shape := part.Shape()
	price := func(c sweep.Config, job sweep.Job) study.Cost { return runner.Price(c, shape, job) }
	plan.Train = scheduler.PackExplanations(j.study.Study, name, items, price)
	return j.savePlan(ctx, in, plan, "explain")
}
