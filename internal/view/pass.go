package view

import (
	"context"
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// output is a table that is being made.
type output struct {
	Table
	emit Sink
}

// pass reads a run's results once. It counts them, and makes the rows of any outputs.
type pass struct {
	source  *Source
	layout  Layout
	outputs []output

	collected protocol.Collected
	contests  []Contest
	// seen has the id of each configuration's first trial. Data sets with the
	// same content share their trials, which count as computed only once.
	seen map[string]bool
}

func (p *pass) run(ctx context.Context) error {
	spec := p.source.Run.Spec
	p.collected.Trials.Total = spec.Trials()
	p.seen = map[string]bool{}
	for i, d := range spec.Datasets {
		info, err := p.source.Info(ctx, i)
		if err != nil {
			return err
		}
		if info == nil {
			p.collected.Incomplete = append(p.collected.Incomplete, i)
			continue
		}
		part, err := p.source.part(ctx, info)
		if err != nil {
			return err
		}
		p.collected.Notes = protocol.AddNotes(p.collected.Notes, part.Repeats.Notes(info.Name)...)
		before := p.collected.Trials.Finished()
		if err := p.readDataset(ctx, info); err != nil {
			return err
		}
		p.countConfirmation(part)
		p.collected.Trials.Total += part.Total() - spec.TrialsOn(d.Variant())
		if p.collected.Trials.Finished()-before < part.Total() {
			p.collected.Incomplete = append(p.collected.Incomplete, i)
		}
	}
	for _, out := range p.outputs {
		if out.Overall != nil {
			out.Overall(spec, p.contests, out.emit)
		}
	}
	return nil
}

// countConfirmation counts the winner's trials on fresh seeds, which are in no table.
func (p *pass) countConfirmation(part *repo.Part) {
	_, fresh := part.Confirmation()
	for _, row := range fresh {
		if row.Outcome != nil {
			scheduler.Count(&p.collected.Trials, row.Outcome.Status, row.Outcome.Reused || p.seen[row.ID])
			p.seen[row.ID] = true
		}
	}
}

func (p *pass) readDataset(ctx context.Context, info *dataset.Info) error {
	scope := &Scope{Spec: p.source.Run.Spec.On(info.Data.Variant), Info: info, Layout: p.layout}
	builders := make([]Builder, len(p.outputs))
	for i, out := range p.outputs {
		builders[i] = out.NewBuilder()
	}

	var summaries []*Summary
	err := p.source.walk(ctx, info, func(entries []repo.Entry) error {
		trials := p.count(info.Name, entries)
		if running := p.source.running(entries); running != nil {
			p.addRunning(scope, builders, running)
		}
		if len(trials) == 0 {
			return nil
		}
		if err := p.readExplanations(ctx, info.Name, trials); err != nil {
			return err
		}
		c := newConfig(scope, trials)
		summaries = append(summaries, c.Summary)
		for i, b := range builders {
			b.Add(scope, c, p.outputs[i].emit)
		}
		return nil
	})
	if err != nil {
		return err
	}

	distinct := withoutRepeats(scope.Spec, summaries)
	axis, _ := scope.Spec.CappedAxis()
	if len(distinct) < len(summaries) {
		p.note(fmt.Sprintf("%s: the ranking leaves out %s in which %s came to the same %s as a lower value did",
			info.Name, phrase.Count(len(summaries)-len(distinct), "configuration"), axis.Name, axis.CappedAs))
	}
	summaries = distinct
	rank(scope.Spec, summaries)
	addLeaders(&p.collected, scope, summaries)
	p.contests = append(p.contests, contestsOf(scope, summaries)...)
	p.noteUnmet(scope, summaries)
	if scope.Spec.Command != nil && ignoresSeeds(summaries) {
		p.note(fmt.Sprintf("WARNING: all %d seeds gave the same %s, so its intervals mean nothing; pass {seed} to the program, or set `seeds: 1`",
			len(scope.Spec.Seeds), scope.Spec.Metric))
	}
	for i, b := range builders {
		b.Finish(scope, summaries, p.outputs[i].emit)
	}
	return nil
}

func addLeaders(collected *protocol.Collected, scope *Scope, summaries []*Summary) {
	if len(collected.Leaders) < protocol.MostLeaders {
		collected.Leaders = append(collected.Leaders, leadersOf(scope, summaries)...)
	}
}

func (p *pass) addRunning(scope *Scope, builders []Builder, running []Trial) {
	c := &Config{Summary: newSummary(scope, running[0].Trial), Trials: running}
	for i, b := range builders {
		if p.outputs[i].Live {
			b.Add(scope, c, p.outputs[i].emit)
		}
	}
}

// ignoresSeeds reports whether each configuration has one score at all its seeds, of which it has several.
func ignoresSeeds(summaries []*Summary) bool {
	const fewest = 3 // two accuracies are often equal by chance
	varies := func(c *Summary) bool { return len(c.scores) < fewest || slices.Min(c.scores) != slices.Max(c.scores) }
	return summaries != nil && !slices.ContainsFunc(summaries, varies)
}

// count adds a configuration's finished trials to the totals, and returns them.
func (p *pass) count(dataset string, entries []repo.Entry) []Trial {
	duplicate := p.seen[entries[0].ID]
	p.seen[entries[0].ID] = true

	trials := finished(entries)
	for i := range trials {
		t := &trials[i]
		failed := t.Result.Is(trial.Failed)
		t.Reused = !failed && (duplicate || p.source.Run.Reused(t.Result))
		scheduler.Count(&p.collected.Trials, t.Result.Status, t.Reused)
		if t.Result.Note != "" {
			p.note(dataset + ": " + t.Result.Note)
		}
		if failed {
			p.note(protocol.FailureNote(dataset, t.Result.Error))
		}
	}
	return trials
}

func (p *pass) note(text string) {
	p.collected.Notes = protocol.AddNotes(p.collected.Notes, text)
}

// readExplanations gives the trials their Answers, if any output needs them.
func (p *pass) readExplanations(ctx context.Context, dataset string, trials []Trial) error {
	if !slices.ContainsFunc(p.outputs, func(out output) bool { return out.Explains }) {
		return nil
	}
	var withModels []sweep.Trial
	for _, t := range trials {
		if t.OK() {
			withModels = append(withModels, t.Trial)
		}
	}
	answers, err := p.source.Answers(ctx, dataset, withModels...)
	if err != nil {
		return err
	}
	for i := range trials {
		if !trials[i].OK() {
			continue
		}
		trials[i].Answers = answers[0]
		answers = answers[1:]
		if len(trials[i].Answers) > 0 {
			p.collected.Explained++
		}
	}
	return nil
}
