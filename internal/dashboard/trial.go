package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// TrialRef names a trial of a run.
type TrialRef struct {
	RunRef
	Trial string `path:"trial" pattern:"^[0-9a-f]{32}$"`
}

// fact is a name with its value, in a list that has an order.
type fact struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
}

type trialPage struct {
	Trial         string         `json:"trial"`
	Status        string         `json:"status" enum:"ok,diverged,failed,stopped,running,unfinished"`
	Dataset       string         `json:"dataset" doc:"Empty in a sweep that has no data"`
	ConfigID      string         `json:"config_id"`
	Configuration string         `json:"configuration"`
	Seed          int64          `json:"seed"`
	Params        []fact         `json:"params"`
	Values        []fact         `json:"values"`
	Error         string         `json:"error,omitempty"`
	Worker        string         `json:"worker,omitempty"`
	Started       *time.Time     `json:"started,omitempty"`
	Finished      *time.Time     `json:"finished,omitempty"`
	Reused        bool           `json:"reused"`
	HasLog        bool           `json:"has_log"`
	Outputs       []trial.Output `json:"outputs"`
	Command       string         `json:"command" doc:"Repeats the trial"`
	Program       string         `json:"program,omitempty" doc:"The command line of the user's program"`
	Figures       []figure       `json:"figures"`
	Explanations  []figure       `json:"explanations"`
}

// locate returns a trial with its result, which is nil unless it is finished.
func (o *openRun) locate(ctx context.Context, id string) (view.Located, *trial.Result, error) {
	located, err := o.Locate(ctx, id)
	if err != nil {
		return view.Located{}, nil, err
	}
	t, found := located[id]
	if !found {
		return t, nil, fmt.Errorf("%w trial %s in run %s; a search may have gone on with it under another id", repo.ErrUnknown, id, o.run.ID)
	}
	results, err := t.Part.Results(ctx, id)
	if err != nil {
		return t, nil, err
	}
	if results[0] != nil && t.StoppedAt > 0 {
		return t, results[0].StopAt(t.StoppedAt), nil
	}
	return t, results[0], nil
}

func (s *Server) trial(ctx context.Context, o *openRun, in *TrialRef) (p trialPage, err error) {
	t, result, err := o.locate(ctx, in.Trial)
	if err != nil {
		return p, err
	}
	spec := o.run.Spec.On(t.Part.Data.Variant)
	p = trialPage{
		Trial: t.ID, Status: "unfinished", Dataset: view.ShownName(spec, t.Part.Info.Name), ConfigID: t.ConfigID,
		Configuration: view.Describe(spec, t.Params), Seed: t.Seed, Params: paramsOf(spec, t.Params),
		HasLog: spec.Command != nil, Command: "pcsweep rerun " + t.ID,
	}
	if o.run.Project != "default" {
		p.Command += " --project " + phrase.ShellWord(o.run.Project)
	}
	if spec.Command != nil && spec.Command.Function == "" {
		p.Program = phrase.ShellLine(spec.Arguments(t.Params, t.Seed, "data.csv"))
	}
	if result == nil {
		result, err = s.Repo.LiveResult(ctx, o.run, t.ID)
		if result == nil {
			return p, err
		}
		result.Status = trial.Running
	}
	p.take(result, spec.Metric)
	p.Reused = o.run.Reused(result)
	if result.Is(trial.OK) && o.study.Explanation != nil {
		p.Explanations, err = explanationsOf(ctx, o.Source, t)
	}
	return p, err
}

func paramsOf(spec *sweep.Spec, params sweep.Config) (facts []fact) {
	for _, axis := range spec.Axes {
		if value, applies := params[axis.Name]; applies {
			facts = append(facts, fact{axis.Name, value})
		}
	}
	return facts
}

func (p *trialPage) take(result *trial.Result, metric string) {
	p.Status = string(result.Status)
	p.Error = protocol.UnfoldLog(result.Error)
	p.Worker = result.Worker
	p.Outputs = result.Outputs
	if !result.Started.IsZero() {
		p.Started = &result.Started
	}
	if !result.Finished.IsZero() {
		p.Finished = &result.Finished
	}

	for _, name := range namesIn(result.Values, metric) {
		if x := result.Finite(name); x != nil {
			p.Values = append(p.Values, fact{name, *x})
		} else if text := result.Text(name); text != "" {
			p.Values = append(p.Values, fact{name, text})
		}
	}
	for _, name := range namesIn(result.Texts, metric) {
		p.Values = append(p.Values, fact{name, result.Texts[name]})
	}
	if result.Note != "" {
		p.Values = append(p.Values, fact{"note", result.Note})
	}

	const mostFigures = 24
	var figures []report.Figure
	for _, name := range page(namesIn(result.Epochs, metric), 0, mostFigures) {
		figures = append(figures, curveFigure(name, "", curve{results: []*trial.Result{result}}))
	}
	p.Figures = figuresOf(figures...)
}

// namesIn sorts a map's keys, but puts one first.
func namesIn[T any](values map[string]T, first string) []string {
	names := slices.Sorted(maps.Keys(values))
	if i := slices.Index(names, first); i > 0 {
		names = slices.Insert(slices.Delete(names, i, i+1), 0, first)
	}
	return names
}

// explanationsOf shows, for each explainer, the features that matter most to the trial's model.
func explanationsOf(ctx context.Context, source *view.Source, t view.Located) ([]figure, error) {
	answers, err := source.Answers(ctx, t.Part.Info.Name, t.Trial)
	if err != nil {
		return nil, err
	}
	const mostFeatures = 12
	var figures []report.Figure
	for _, answer := range answers[0] {
		importance := answer.Direct.Overall
		features := make([]int, len(importance))
		for i := range features {
			features[i] = i
		}
		slices.SortStableFunc(features, func(a, b int) int { return cmp.Compare(importance[b], importance[a]) })
		ch := &chart.Chart{X: chart.Axis{Label: "importance, over all classes", Zero: true}}
		for _, feature := range slices.Backward(page(features, 0, mostFeatures)) {
			ch.Span(len(ch.Y.Levels), importance[feature], 0, 1, chart.Numbered(0))
			ch.Y.Levels = append(ch.Y.Levels, t.Part.Info.FeatureNames[feature])
		}
		figures = append(figures, report.Figure{Chart: ch, Name: answer.Explainer, Title: "The features that matter most, by " + answer.Explainer})
	}
	return figuresOf(figures...), nil
}

type programLog struct {
	Text    string `json:"text" doc:"A long log lacks its middle"`
	Written int64  `json:"written" doc:"The bytes that the program has printed in all"`
}

func (s *Server) log(ctx context.Context, in *TrialRef) (programLog, error) {
	if _, err := s.findRun(ctx, in.RunRef); err != nil {
		return programLog{}, err
	}
	log, _, err := s.Repo.Log(ctx, in.Trial)
	return programLog{Text: strings.ToValidUTF8(string(log.Output), "�"), Written: log.Written}, err
}
