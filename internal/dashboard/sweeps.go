package dashboard

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

type about struct {
	Version  string `json:"version"`
	Store    string `json:"store"`
	Project  string `json:"project"`
	ReadOnly bool   `json:"read_only"`
	Temporal string `json:"temporal_trouble,omitempty" doc:"Why Temporal cannot be reached, if it cannot"`
}

func (s *Server) about(ctx context.Context, _ *struct{}) (about, error) {
	a := about{Version: protocol.Version(), Store: s.Repo.Store.String(), Project: s.Project, ReadOnly: s.ReadOnly}
	if err := s.Cluster.Reach(ctx); err != nil {
		a.Temporal = err.Error()
	}
	return a, nil
}

type runState struct {
	Project   string    `json:"project"`
	Name      string    `json:"name"`
	Run       string    `json:"run"`
	Study     string    `json:"study"`
	Metric    string    `json:"metric"`
	Created   time.Time `json:"created"`
	Scheduled bool      `json:"scheduled"`
	Observation
}

func (s *Server) state(ctx context.Context, in *RunRef) (runState, error) {
	run, err := s.findRun(ctx, *in)
	if err != nil {
		return runState{}, err
	}
	return s.states.get(string(run.Keys()), func() (runState, time.Duration, error) {
		began := time.Now()
		seen, err := s.Cluster.Observe(ctx, run)
		seen.Error = protocol.UnfoldLog(seen.Error)
		state := runState{
			Project: run.Project, Name: run.Name, Run: run.ID, Study: run.Spec.Study, Metric: run.Spec.Metric,
			Created: run.Created, Scheduled: run.Schedule != "", Observation: seen,
		}
		// A run that is over moves only if Temporal resets it or comes back, and one that is unfinished takes long to count.
		const rest = 50
		if seen.over() {
			return state, max(5*time.Second, rest*time.Since(began)), err
		}
		return state, freshFor, err
	})
}

// statesOf leaves out a run that is being submitted or removed, or is damaged, so that it hides no other.
func (s *Server) statesOf(ctx context.Context, refs []RunRef) ([]runState, error) {
	states, err := parallel.Map(refs, func(ref RunRef) (runState, error) {
		state, err := s.state(ctx, &ref)
		if errors.Is(err, repo.ErrUnknown) || errors.Is(err, artifacts.ErrDamaged) {
			return runState{}, nil
		}
		return state, err
	})
	states = slices.DeleteFunc(states, func(state runState) bool { return state.Run == "" })
	slices.SortStableFunc(states, func(a, b runState) int { return b.Created.Compare(a.Created) })
	return states, err
}

type sweepsRequest struct {
	Project string `query:"project" doc:"By default, every project"`
}

func (s *Server) sweeps(ctx context.Context, in *sweepsRequest) ([]runState, error) {
	names, err := s.Repo.AllSweeps(ctx)
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name repo.Name) bool { return in.Project != "" && name.Project != in.Project })
	// With its id, a run need not be read again.
	refs, err := parallel.Map(names, func(name repo.Name) (RunRef, error) {
		ids, err := s.Repo.RunIDs(ctx, name.Project, name.Name)
		ref := refTo(name.Project, name.Name, latest)
		if len(ids) == 0 {
			return ref, err
		}
		newest := refTo(name.Project, name.Name, ids[len(ids)-1])
		if _, err := s.findRun(ctx, newest); err == nil {
			return newest, nil
		}
		return ref, nil
	})
	if err != nil {
		return nil, err
	}
	return s.statesOf(ctx, refs)
}

type history struct {
	Runs    []runState `json:"runs" doc:"The latest first"`
	Total   int        `json:"total"`
	Figures []figure   `json:"figures"`
}

type historyRequest struct {
	SweepRef
	Limit int `query:"limit" default:"100" minimum:"1"`
}

func (s *Server) history(ctx context.Context, in *historyRequest) (h history, err error) {
	newest, err := s.findRun(ctx, RunRef{in.SweepRef, latest})
	if err != nil {
		return h, err
	}
	ids, err := s.Repo.RunIDs(ctx, newest.Project, newest.Name)
	if err != nil {
		return h, err
	}
	var refs []RunRef
	for _, id := range ids[max(0, len(ids)-in.Limit):] {
		refs = append(refs, RunRef{in.SweepRef, id})
	}
	h.Total = len(ids)
	h.Runs, err = s.statesOf(ctx, refs)
	h.Figures = figuresOf(leadersOverTime(newest.Spec, h.Runs))
	return h, err
}

func leadersOverTime(spec *sweep.Spec, runs []runState) report.Figure {
	ch := &chart.Chart{X: chart.Axis{Label: "run, by its start in UTC"}, Y: report.MetricAxis(report.Words(spec.Metric), spec.Metric)}
	var datasets []string
	points := map[string][]chart.Point{}
	for _, run := range slices.Backward(runs) {
		if run.Metric != spec.Metric {
			continue
		}
		for _, leader := range run.Leaders {
			where := leader.Where()
			if points[where] == nil {
				datasets = append(datasets, where)
			}
			point := chart.Point{X: float64(len(ch.X.Levels)), Y: leader.Mean, Low: math.NaN(), High: math.NaN()}
			if len(leader.Interval) == 2 {
				point.Low = leader.Interval[0]
				point.High = leader.Interval[1]
			}
			points[where] = append(points[where], point)
		}
		ch.X.Levels = append(ch.X.Levels, run.Created.UTC().Format("Jan 2 15:04"))
	}
	for i, dataset := range datasets {
		ch.Add(chart.Series{Label: dataset, Style: chart.Numbered(i), Points: points[dataset]})
	}
	ch.Wide = true
	return report.Figure{Chart: ch, Name: "leaders-over-time", Title: "The leader, run by run", Caption: "Its mean over seeds, with a 95% interval."}
}

type schedule struct {
	Project  string      `json:"project"`
	Name     string      `json:"name"`
	Cron     string      `json:"cron"`
	Timezone string      `json:"timezone"`
	State    string      `json:"state"`
	Next     []time.Time `json:"next"`
}

func (s *Server) schedules(ctx context.Context, _ *struct{}) ([]schedule, error) {
	names, err := s.Repo.AllSchedules(ctx)
	if err != nil {
		return nil, err
	}
	return parallel.Map(names, func(name repo.Name) (schedule, error) {
		found := schedule{Project: name.Project, Name: name.Name}
		stored, err := s.Repo.Schedule(ctx, name.Project, name.Name)
		if err == nil {
			found.Cron = stored.Cron
			found.Timezone = cmp.Or(stored.Timezone, "UTC")
			found.State, found.Next, err = s.Cluster.Schedule(ctx, name)
		}
		if err != nil { // one must not hide the others
			found.State = err.Error()
		}
		return found, ctx.Err()
	})
}
