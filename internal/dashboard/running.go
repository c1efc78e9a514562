package dashboard

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
)

// liveResults returns the results so far of a run's running trials, by id.
func (s *Server) liveResults(ctx context.Context, run *repo.Run) (map[string]*trial.Result, error) {
	return s.live.get(string(run.Keys()), func() (map[string]*trial.Result, time.Duration, error) {
		results, err := s.Repo.Live(ctx, run)
		return results, freshFor, err
	})
}

// liveTrial is a running trial with its result so far.
type liveTrial struct {
	view.Located
	result *trial.Result
}

// liveTrials returns those of a selection, the oldest first.
func (s *Server) liveTrials(ctx context.Context, o *openRun, in Selecting) ([]liveTrial, error) {
	chosen, err := o.choose(ctx, in)
	if err != nil || chosen.info == nil {
		return nil, err
	}
	results, err := s.liveResults(ctx, o.run)
	if err != nil || len(results) == 0 {
		return nil, err
	}
	ids := slices.Sorted(maps.Keys(results))
	located, err := o.Locate(ctx, ids...)
	if err != nil {
		return nil, err
	}
	selected := chosen.idsOf(chosen.chosen)
	var trials []liveTrial
	for _, id := range ids {
		t, found := located[id]
		if !found || t.Part.Outcome(id) != nil || t.Part.Info.Name != chosen.info.Name {
			continue
		}
		if selected[t.ConfigID] || matchesParams(chosen, in.Where, t) {
			trials = append(trials, liveTrial{t, results[id]})
		}
	}
	slices.SortStableFunc(trials, func(a, b liveTrial) int { return a.result.Started.Compare(b.result.Started) })
	return trials, nil
}

// matchesParams tests a trial whose configuration may have no row in the summary yet.
func matchesParams(chosen *selection, where []string, t view.Located) bool {
	scope := &view.Scope{Spec: chosen.spec, Info: chosen.info}
	f, err := newFilter(chosen.spec, where, scope.ConfigColumns())
	return err == nil && f.matches(scope.ConfigCells(&view.Summary{ID: t.ConfigID, Params: t.Params}))
}

func (t liveTrial) name() string {
	return view.Describe(t.Part.Spec.On(t.Part.Data.Variant), t.Params)
}

type underWay struct {
	Trials  []trialUnderWay `json:"trials"`
	Figures []figure        `json:"figures"`
}

type trialUnderWay struct {
	RunningTrial
	Configuration string `json:"configuration"`
	Seed          int64  `json:"seed"`
}

func (s *Server) running(ctx context.Context, o *openRun, in *Selecting) (u underWay, err error) {
	trials, err := s.liveTrials(ctx, o, *in)
	metric := o.run.Spec.Metric
	var curves []curve
	for _, t := range trials {
		now := RunningTrial{Trial: t.ID, Worker: t.result.Worker, Epoch: t.result.LastEpoch(metric), Score: t.result.Finite(metric)}
		u.Trials = append(u.Trials, trialUnderWay{now, t.name(), t.Seed})
		curves = append(curves, curve{fmt.Sprintf("%s, seed %d", t.name(), t.Seed), []*trial.Result{t.result}})
	}
	const most = 2 * mostCurves // they have no bands
	caption := "What running trials have reported so far."
	if len(curves) > most {
		caption += fmt.Sprintf(" These are the oldest %d.", most)
	}
	f := curveFigure(metric, caption, page(curves, 0, most)...)
	f.Name = "running"
	u.Figures = figuresOf(f)
	return u, err
}
