package view

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Source is the run that a view shows. Tables and reports read its results
// through these methods alone. It remembers what it has read, so make a new one
// to see later results. It is not safe for concurrent use.
type Source struct {
	Repo   *repo.Repo
	Run    *repo.Run
	Study  *study.Study
	Tables Set
	// Live, if set, has the results so far of running trials, by id.
	Live map[string]*trial.Result

	parts    map[string]*repo.Part // by the data set's name
	requests *repo.Requests
	// chunks, if set, ends each data set's journal where the interim tables do.
	chunks []int
}

// Info describes the run's i-th data set. It is nil until that has been read.
func (s *Source) Info(ctx context.Context, i int) (*dataset.Info, error) {
	return s.Repo.Info(ctx, s.Run, i)
}

func (s *Source) part(ctx context.Context, info *dataset.Info) (*repo.Part, error) {
	if part := s.parts[info.Name]; part != nil {
		return part, nil
	}
	part, err := s.readPart(ctx, info)
	if err != nil {
		return nil, err
	}
	s.remember(part)
	return part, nil
}

func (s *Source) readPart(ctx context.Context, info *dataset.Info) (*repo.Part, error) {
	if s.chunks == nil {
		return s.Repo.Part(ctx, s.Run, info)
	}
	return s.Repo.PartBefore(ctx, s.Run, info, repo.Turn{Chunk: s.chunks[s.Run.NumberOf(info)]})
}

func (s *Source) remember(part *repo.Part) {
	if s.parts == nil {
		s.parts = map[string]*repo.Part{}
	}
	s.parts[part.Info.Name] = part
}

// walk visits each configuration of a data set, with an entry for every seed.
func (s *Source) walk(ctx context.Context, info *dataset.Info, visit func([]repo.Entry) error) error {
	part, err := s.part(ctx, info)
	if err != nil {
		return err
	}
	return part.Walk(ctx, visit)
}

// running returns those of a configuration's trials that have a result so far.
func (s *Source) running(entries []repo.Entry) (trials []Trial) {
	for i, e := range entries {
		if result := s.Live[e.ID]; result != nil && e.Result == nil {
			trials = append(trials, Trial{Trial: e.Trial, Result: result, SeedIndex: i})
		}
	}
	return trials
}

// FirstTrial returns the first trial on a data set that matches, or nil. It reads
// only one finished trial of each configuration.
func (s *Source) FirstTrial(ctx context.Context, info *dataset.Info, matches func(Trial) bool) (*Trial, error) {
	part, err := s.part(ctx, info)
	if err != nil {
		return nil, err
	}
	var candidates []sweep.Trial
	for rows := range part.Rows() {
		if i := slices.IndexFunc(rows, hasResult); i >= 0 {
			candidates = append(candidates, rows[i].Trial)
		}
		const atOnce = 16
		if len(candidates) < atOnce {
			continue
		}
		if found, err := firstAmong(ctx, part, candidates, matches); found != nil || err != nil {
			return found, err
		}
		candidates = nil
	}
	return firstAmong(ctx, part, candidates, matches)
}

func firstAmong(ctx context.Context, part *repo.Part, candidates []sweep.Trial, matches func(Trial) bool) (*Trial, error) {
	var ids []string
	for _, t := range candidates {
		ids = append(ids, t.ID)
	}
	results, err := part.Results(ctx, ids...)
	if err != nil {
		return nil, err
	}
	for i, result := range results {
		found := Trial{Trial: candidates[i], Result: result}
		if result != nil && matches(found) {
			return &found, nil
		}
	}
	return nil, nil
}

func hasResult(row scheduler.Row) bool {
	return row.Outcome != nil && row.Outcome.Status != trial.Failed
}

// Results returns those of some trials on a data set, with nil for one that is unfinished or lost.
func (s *Source) Results(ctx context.Context, info *dataset.Info, ids ...string) ([]*trial.Result, error) {
	part, err := s.part(ctx, info)
	if err != nil {
		return nil, err
	}
	return part.Results(ctx, ids...)
}

// Trace returns what the run's search has tried on a data set.
func (s *Source) Trace(ctx context.Context, info *dataset.Info) (*sweep.Trace, error) {
	part, err := s.part(ctx, info)
	if err != nil {
		return nil, err
	}
	return part.Trace(), nil
}

// Answers returns each trial's stored explanations, one for each explainer that has made one.
func (s *Source) Answers(ctx context.Context, dataset string, trials ...sweep.Trial) ([][]repo.Answer, error) {
	if s.requests == nil {
		requests, err := s.Repo.Requests(ctx, s.Run, s.Study)
		if err != nil {
			return nil, err
		}
		s.requests = requests
	}
	return parallel.Map(trials, func(t sweep.Trial) ([]repo.Answer, error) {
		answers, err := s.requests.Answers(ctx, dataset, t, repo.NoRequest)
		return slices.DeleteFunc(answers, func(a repo.Answer) bool { return a.Explanation == nil }), err
	})
}

// Preparation returns what some trials on a data set share, or nil if it is not stored.
func (s *Source) Preparation(ctx context.Context, info *dataset.Info, id string) (artifacts.Bundle, error) {
	part, err := s.part(ctx, info)
	if err != nil {
		return nil, err
	}
	records, err := part.Records(ctx)
	if err != nil {
		return nil, err
	}
	return records.Preparation(ctx, id)
}

// Before returns the sweep's previous run of the same study, or nil.
func (s *Source) Before(ctx context.Context) (*Source, error) {
	sameStudy := func(other *repo.Run) bool { return other.Spec.Study == s.Run.Spec.Study }
	before, err := s.Repo.Before(ctx, s.Run.Run, sameStudy)
	if before == nil || err != nil {
		return nil, err
	}
	return &Source{Repo: s.Repo, Run: before, Study: s.Study, Tables: s.Tables}, nil
}
