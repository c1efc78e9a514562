package dashboard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

type compareRequest struct {
	Items []string `query:"item,explode" required:"true" maxItems:"12" doc:"PROJECT/NAME/RUN/CONFIG_ID, or PROJECT/NAME/RUN for the leader on the run's first data set"`
}

type comparison struct {
	Metric  string     `json:"metric" doc:"That of the first item's sweep"`
	Items   []compared `json:"items"`
	Figures []figure   `json:"figures"`
}

type compared struct {
	Project       string              `json:"project"`
	Name          string              `json:"name"`
	Run           string              `json:"run"`
	Dataset       string              `json:"dataset" doc:"Empty in a sweep that has no data"`
	ConfigID      string              `json:"config_id"`
	Configuration string              `json:"configuration"`
	Rank          int                 `json:"rank"`
	Params        []fact              `json:"params"`
	Means         map[string]estimate `json:"means"`
	Trials        []comparedTrial     `json:"trials" doc:"The first 200"`
	Paired        *paired             `json:"paired,omitempty" doc:"This item minus the first"`

	config *view.Config
	scope  *view.Scope
	curves []string
}

type comparedTrial struct {
	Trial  string   `json:"trial"`
	Seed   int64    `json:"seed"`
	Status string   `json:"status"`
	Score  *float64 `json:"score,omitempty"`
}

type paired struct {
	Pairs      int       `json:"pairs"`
	Difference *estimate `json:"difference,omitempty" doc:"With the corrected interval"`
	P          *float64  `json:"p,omitempty" doc:"Of the plain paired t test"`
	CorrectedP *float64  `json:"corrected_p,omitempty" doc:"Of the test that gives the corrected interval"`
	Verdict    string    `json:"verdict"`
}

func (s *Server) compare(ctx context.Context, in *compareRequest) (c comparison, err error) {
	var lowerIsBetter bool
	for _, item := range in.Items {
		parts := strings.Split(item, "/")
		if len(parts) != 3 && len(parts) != 4 {
			return c, huma.Error400BadRequest(fmt.Sprintf("%q is not PROJECT/NAME/RUN or PROJECT/NAME/RUN/CONFIG_ID", item))
		}
		err := s.withRun(ctx, refTo(parts[0], parts[1], parts[2]), func(o *openRun) error {
			if c.Items == nil {
				c.Metric = o.run.Spec.Metric
				lowerIsBetter = o.run.Spec.Loss(1) > 0
			}
			found, err := o.compared(ctx, strings.Join(parts[3:], ""), c.Metric)
			c.Items = append(c.Items, found)
			return err
		})
		if err != nil {
			return c, err
		}
	}

	var curves []curve
	for i, item := range c.Items {
		if i > 0 {
			c.Items[i].Paired = pair(item, c.Items[0], c.Metric, lowerIsBetter)
		}
		curves = append(curves, curveOf(fmt.Sprintf("%c. %s", 'A'+i, item.Configuration), item.config))
	}
	var figures []report.Figure
	for _, metric := range page(c.Items[0].curves, 0, mostCurves) {
		figures = append(figures, curveFigure(metric, bandsCaption, curves...))
	}
	c.Figures = figuresOf(figures...)
	return c, nil
}

// compared reads a configuration, or for no id, the first leader.
func (o *openRun) compared(ctx context.Context, id, metric string) (c compared, err error) {
	summary, err := o.Frame(ctx, view.Summaries.Name)
	if err != nil {
		return c, err
	}
	row := table.NewRecord(summary.Columns)
	found := slices.ContainsFunc(summary.Rows, func(cells table.Row) bool {
		row.Row = cells
		return row.Text("config_id") == id || id == "" && row.Int("rank") == 1
	})
	if !found && id == "" {
		return c, huma.Error404NotFound(fmt.Sprintf("run %s of %s has no leader, since none of its trials has finished", o.run.ID, o.run.Name))
	}
	if !found {
		return c, fmt.Errorf("%w configuration %s in run %s of %s, or none of its trials has finished", repo.ErrUnknown, id, o.run.ID, o.run.Name)
	}
	c = compared{Project: o.run.Project, Name: o.run.Name, Run: o.run.ID, ConfigID: row.Text("config_id"), Rank: row.Int("rank"), Means: map[string]estimate{}}
	for _, name := range summary.Means() {
		if mean := estimateOf(view.MeanOf(row, name)); mean != nil {
			c.Means[name] = *mean
		}
	}
	err = o.Configs(ctx, map[string]bool{c.ConfigID: true}, func(s *view.Scope, config *view.Config) {
		c.Dataset = view.ShownName(s.Spec, s.Info.Name)
		c.Configuration = view.Describe(s.Spec, config.Params)
		c.Params = paramsOf(s.Spec, config.Params)
		c.config = config
		c.scope = s
	})
	if err != nil {
		return c, err
	}
	if c.config == nil {
		return c, huma.Error404NotFound("the store has lost the trials of " + c.ConfigID + "; `pcsweep store check` says more")
	}
	const mostTrials = 200
	for _, t := range page(c.config.Trials, 0, mostTrials) {
		c.Trials = append(c.Trials, comparedTrial{Trial: t.ID, Seed: t.Seed, Status: string(t.Result.Status), Score: t.Result.Finite(metric)})
	}
	c.curves, err = o.curveMetrics(ctx)
	return c, err
}

func (c compared) rowRatio(metric string) float64 {
	return view.RowRatio(c.scope.Spec.Split, c.scope.Info, metric, c.config.HeldOut())
}

// pair goes by the seeds themselves, since two runs may list them differently.
func pair(item, first compared, metric string, lowerIsBetter bool) *paired {
	firsts := map[int64]float64{}
	firstIDs := map[string]bool{}
	for _, t := range first.config.Trials {
		if score := t.Result.Finite(metric); score != nil && t.OK() {
			firsts[t.Seed] = *score
			firstIDs[t.ID] = true
		}
	}
	var own, others []float64
	sameTrials := true
	for _, t := range item.config.Trials {
		score := t.Result.Finite(metric)
		if other, shared := firsts[t.Seed]; shared && score != nil && t.OK() {
			own = append(own, *score)
			others = append(others, other)
			sameTrials = sameTrials && firstIDs[t.ID]
		}
	}
	if own == nil {
		return &paired{Verdict: "They share no finished seed with this metric."}
	}

	// If the two were split in different ways, the more cautious test holds.
	c := stats.Compare(own, others, max(item.rowRatio(metric), first.rowRatio(metric)))
	p := &paired{Pairs: c.Pairs, Difference: estimateOf(view.BoundedDifference(metric, own[0], c.Corrected)), P: finite(c.P), CorrectedP: finite(c.CorrectedP)}
	switch {
	case sameTrials:
		p.Verdict = "They are the same stored trials, computed once."
	case c.Pairs == 1:
		p.Verdict = "One seed cannot tell them apart."
	case c.Corrected.Low <= 0 && c.Corrected.High >= 0:
		p.Verdict = fmt.Sprintf("The %d seeds cannot tell them apart.", c.Pairs)
	case c.Difference.Mean < 0 == lowerIsBetter:
		p.Verdict = "Better than the first."
	default:
		p.Verdict = "Worse than the first."
	}
	if item.scope.Info.Data.Hash != first.scope.Info.Data.Hash {
		p.Verdict += " Their data differs, so a seed does not give both the same rows."
	}
	return p
}
