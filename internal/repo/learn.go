package repo

import (
	"context"
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// A search learns at most this much, from the project's latest runs.
const (
	mostLessons  = 1000
	mostTeachers = 200
)

// learn starts a search with the configurations of other runs that lie in its space.
func (p *Part) learn(ctx context.Context) (notes []string, err error) {
	if p.Spec.Search == nil || !p.Spec.Search.Learn || p.HasDecisions() {
		return nil, nil
	}
	runs, err := p.repo.latestFirst(ctx, p.run.Project)
	if err != nil {
		return nil, err
	}
	l := &learner{Part: p, space: p.Spec.On(p.Data.Variant).Space(), seen: map[string]bool{}}
	for _, at := range runs[:min(len(runs), mostTeachers)] {
		run, err := readOptional[Run](ctx, p.repo, artifacts.Run(at.Project, at.Name, at.ID).Manifest())
		if err == nil && run != nil && run.ID != p.run.ID && run.Spec.Study == p.Spec.Study {
			err = l.readRun(ctx, run)
		}
		if err != nil {
			return nil, err
		}
	}
	p.add(trial.Event{Learned: &trial.Lessons{Configs: l.lessons}})
	if l.lessons == nil {
		return []string{p.Info.Name + ": there is nothing to learn from; a stored trial must have this sweep's data, split, code and fixed parameters"}, nil
	}
	return []string{fmt.Sprintf("%s: the search learns from %s of other runs", p.Info.Name, phrase.Count(len(l.lessons), "configuration"))}, nil
}

type learner struct {
	*Part
	space   sweep.Space
	lessons []trial.Lesson
	// seen has the points of the lessons.
	seen map[string]bool
}

func (l *learner) readRun(ctx context.Context, run *Run) error {
	infos, err := l.repo.Infos(ctx, run)
	if err != nil {
		return err
	}
	for _, info := range infos {
		if info == nil || info.Data.Hash != l.Data.Hash || len(l.lessons) == mostLessons {
			continue
		}
		teacher, err := l.repo.Part(ctx, run, info)
		if err != nil {
			return err
		}
		if err := l.readPart(ctx, teacher); err != nil {
			return err
		}
	}
	return nil
}

// readPart scores the results by this run's metrics, which may not be the teacher's.
func (l *learner) readPart(ctx context.Context, teacher *Part) error {
	var lessons []trial.Lesson
	var outcomes []*trial.Outcome
	for rows := range teacher.Rows() {
		lesson := l.lessonOf(rows)
		if lesson.Trials != nil && len(l.lessons)+len(lessons) < mostLessons {
			lessons = append(lessons, lesson)
			outcomes = append(outcomes, lesson.Trials...)
		}
	}
	var scored []*trial.Outcome
	err := l.EachResult(ctx, outcomes, func(id string, result *trial.Result) {
		scored = append(scored, l.lessonOutcome(id, result))
	})
	if err != nil {
		return err
	}
	for _, lesson := range lessons {
		count := len(lesson.Trials)
		lesson.Trials = slices.DeleteFunc(slices.Clone(scored[:count]), func(o *trial.Outcome) bool { return o == nil })
		scored = scored[count:]
		if key := l.space.Point(lesson.Params).Key(); len(lesson.Trials) > 0 && !l.seen[key] {
			l.seen[key] = true
			l.lessons = append(l.lessons, lesson)
		}
	}
	return nil
}

// lessonOf returns a configuration with those of its results that this sweep would have named alike, had it their seeds.
func (l *learner) lessonOf(rows []scheduler.Row) (lesson trial.Lesson) {
	point := l.space.Locate(rows[0].Params)
	if point == nil || l.seen[point.Key()] {
		return lesson
	}
	lesson.Params = l.space.Config(point)
	for _, row := range rows {
		if row.Outcome != nil && !row.Outcome.Status.BelongsToRun() && l.Spec.TrialOf(l.Data, lesson.Params, row.Seed).ID == row.ID {
			lesson.Trials = append(lesson.Trials, row.Outcome)
		}
	}
	return lesson
}

// lessonOutcome returns nil for a result that is lost, or that lacks this run's metric.
func (l *learner) lessonOutcome(id string, result *trial.Result) *trial.Outcome {
	if result == nil {
		return nil
	}
	outcome := l.run.OutcomeOf(id, result)
	if outcome.Status == trial.OK && outcome.Score == nil {
		return nil
	}
	outcome.Reports = nil
	return outcome.Clone()
}
