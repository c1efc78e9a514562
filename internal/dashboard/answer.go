package dashboard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

type contents struct {
	Version  string            `json:"version"`
	Metric   string            `json:"metric"`
	Goal     sweep.Goal        `json:"goal" enum:"min,max"`
	Trials   protocol.Counts   `json:"trials" doc:"Those that the tables cover"`
	Behind   int               `json:"behind" doc:"The configurations of a large unfinished run whose latest trials are so far only in the ranking"`
	Interim  bool              `json:"interim" doc:"Set while a grid of more than 100,000 trials runs, and at first for one of more than 10,000. The tables then lag by a minute or two, and have no bias, variance or times"`
	Datasets []datasetContents `json:"datasets"`
	Curves   []string          `json:"curves" doc:"The metrics that are known by epoch"`
	Tables   []string          `json:"tables"`
	Source   string            `json:"source" doc:"The sweep file"`
}

type datasetContents struct {
	Name   string   `json:"name"`
	Params []string `json:"params" doc:"Those that have several values"`
	Leader string   `json:"leader,omitempty" doc:"A sentence, which is known sooner than the answer"`
}

func (s *Server) contents(ctx context.Context, o *openRun, _ *RunRef) (c contents, err error) {
	// The leaderboard is asked for next.
	if err := o.Fetch(ctx, view.Summaries.Name, view.Comparisons.Name); err != nil {
		return c, err
	}
	spec := o.run.Spec
	c = contents{Version: o.Version, Metric: spec.Metric, Goal: spec.Goal, Trials: o.Collected.Trials, Behind: o.Behind, Interim: o.Interim(), Tables: o.study.Tables.Names(), Source: o.run.Source}
	for _, d := range spec.Datasets {
		found := datasetContents{Name: d.Name}
		for _, axis := range swept(spec.On(d.Variant())) {
			found.Params = append(found.Params, axis.Column())
		}
		for _, leader := range o.Collected.Leaders {
			if leader.Dataset == view.ShownName(spec, d.Name) {
				leader.Dataset = ""
				found.Leader = strings.TrimSpace(found.Leader + " " + leader.Describe(report.Words(spec.Metric)))
			}
		}
		c.Datasets = append(c.Datasets, found)
	}
	c.Curves, err = o.curveMetrics(ctx)
	return c, err
}

// curveMetrics starts with the sweep's metric, if that is known by epoch.
func (o *openRun) curveMetrics(ctx context.Context) (metrics []string, err error) {
	layout, err := o.Layout(ctx)
	for _, column := range layout.Epochs {
		switch {
		case column.Type != table.Float:
		case column.Name == o.run.Spec.Metric:
			metrics = slices.Insert(metrics, 0, column.Name)
		default:
			metrics = append(metrics, column.Name)
		}
	}
	return metrics, err
}

// section returns the report on a selection, and its section. That is nil until the data set has been read.
func (o *openRun) section(ctx context.Context, in Selecting) (*report.Report, *report.Section, error) {
	chosen, err := o.choose(ctx, in)
	if err != nil || chosen.info == nil {
		return nil, nil, err
	}
	key := fmt.Sprintf("%s %q %q", o.Version, chosen.info.Name, in.Where)
	if key != o.reportKey {
		if err := o.Fetch(ctx, o.study.Report.Tables()...); err != nil {
			return nil, nil, err
		}
		selection := report.Selection{Source: o.Source, Tables: o.Monitor, Collected: o.Collected, Interim: o.Interim()}
		if chosen.others != nil || len(o.run.Spec.Datasets) > 1 {
			selection.Configs = chosen.idsOf(chosen.chosen)
		}
		r, err := report.LoadSelection(ctx, selection, o.study.Report)
		if err != nil {
			return nil, nil, err
		}
		o.report = r
		o.reportKey = key
	}
	sections := o.report.Sections()
	i := slices.IndexFunc(sections, func(s *report.Section) bool { return s.Info.Name == chosen.info.Name })
	if i < 0 {
		return nil, nil, nil
	}
	return o.report, sections[i], nil
}

type answer struct {
	Finding   string    `json:"finding" doc:"Empty if no selected configuration has a finished trial"`
	Headlines []string  `json:"headlines" doc:"Who leads on each setting of the data, where there are several"`
	Effects   []string  `json:"effects" doc:"What each parameter does"`
	Caveats   []string  `json:"caveats"`
	Failures  []failure `json:"failures" doc:"Diverged and failed trials, by cause"`
}

type failure struct {
	Status string        `json:"status" enum:"failed,diverged"`
	Cause  string        `json:"cause"`
	Count  int           `json:"count"`
	Trials []failedTrial `json:"trials" doc:"The first of them"`
}

type failedTrial struct {
	Trial         string `json:"trial"`
	Configuration string `json:"configuration"`
	Seed          int64  `json:"seed"`
}

func (s *Server) answer(ctx context.Context, o *openRun, in *Selecting) (a answer, err error) {
	r, section, err := o.section(ctx, *in)
	if section == nil || len(section.Configs) == 0 {
		return a, err
	}
	a = answer{Finding: r.Finding(section), Headlines: r.Headlines(section), Effects: r.Effects(section), Caveats: r.Caveats()}
	for _, trouble := range r.Troubles() {
		group := failure{Status: trouble.Status, Cause: trouble.Cause, Count: trouble.Count}
		for _, t := range trouble.Trials {
			group.Trials = append(group.Trials, failedTrial{Trial: t.ID, Configuration: t.Config, Seed: t.Seed})
		}
		a.Failures = append(a.Failures, group)
	}
	return a, nil
}
