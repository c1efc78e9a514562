package planner

import (
	"context"
	"fmt"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/spelling"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// pricer estimates what a job takes for one trial.
type pricer func(sweep.Config, study.Shape, sweep.Job) study.Cost

// Explanations plans what a request asks of one data set and the store lacks,
// and with it any damaged explanation of an earlier request. It writes nothing.
func Explanations(ctx context.Context, l *ledger.Ledger, run *ledger.Run, s *study.Study, info *dataset.Info, request int, price pricer) (*Plan, error) {
	results, err := l.Results(ctx, run, false)
	if err != nil {
		return nil, err
	}
	requests, err := l.Requests(ctx, run, s)
	if err != nil {
		return nil, err
	} else if request >= len(requests.All) || requests.All[request] == nil {
		return nil, artifacts.Damaged(l.Store, run.Keys().Request(request))
	}
	plan, work, shape := &Plan{}, newWork(s, info.Name), shapeOf(info, run.Spec.Split)
	jobs, modelless := map[string][]sweep.Job{}, map[string]int{}
	err = results.Walk(ctx, info.Data, func(entries []ledger.Entry) error {
		missing, err := missingJobs(ctx, requests, request, info.Name, entries)
		for i, e := range entries {
			switch selected := requests.All[request].Selects(info.Name, e.Trial); {
			case len(missing[i]) > 0:
				plan.Trials.Total, jobs[e.ID] = plan.Trials.Total+1, missing[i]
				work.add(e.Trial, price.all(e.Params, shape, missing[i]))
			case selected && e.Result.Status() == ledger.OK:
				plan.Trials.Add(protocol.Counts{Total: 1, Reused: 1})
			case selected:
				modelless[e.Result.Status()]++
			}
		}
		return err
	})
	for _, status := range []string{ledger.Diverged, ledger.Failed, ledger.Stopped} {
		if n := modelless[status]; n > 0 {
			plan.Notes = append(plan.Notes, fmt.Sprintf("%s: %s %s, which leaves no model to explain", info.Name, spelling.Count(n, "trial"), status))
		}
	}
	_, plan.Train = work.packs()
	for _, pack := range plan.Train {
		for i, item := range pack.Items {
			pack.Items[i].Jobs = jobs[item.ID]
		}
	}
	return plan, err
}

func missingJobs(ctx context.Context, requests *ledger.Requests, request int, dataset string, entries []ledger.Entry) ([][]sweep.Job, error) {
	missing := make([][]sweep.Job, len(entries))
	return missing, parallel.Each(len(entries), func(i int) error {
		if entries[i].Result.Status() != ledger.OK {
			return nil
		}
		answers, err := requests.Answers(ctx, dataset, entries[i].Trial, request)
		for _, a := range answers {
			if a.Explanation == nil {
				missing[i] = append(missing[i], a.Job)
			}
		}
		return err
	})
}

// all is for jobs that run one after another.
func (price pricer) all(c sweep.Config, shape study.Shape, jobs []sweep.Job) *study.Cost {
	var all study.Cost
	for _, job := range jobs {
		cost := price(c, shape, job)
		cost.Seconds, cost.Bytes = cost.Seconds+all.Seconds, max(cost.Bytes, all.Bytes)
		all = cost
	}
	return &all
}
