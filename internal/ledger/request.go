package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Requests are all the explanations that have been asked of a run. They add up:
// for a trial and an explainer, the latest that was carried out holds.
type Requests struct {
	ledger *Ledger
	run    *Run
	study  *study.Study
	// All starts with the sweep file's. It has nil for one that is absent or damaged.
	All []*sweep.Explain
}

// Requests reads a run's requests.
func (l *Ledger) Requests(ctx context.Context, r *Run, s *study.Study) (*Requests, error) {
	names, err := l.Store.List(ctx, r.Keys().Requests())
	requests := &Requests{l, r, s, make([]*sweep.Explain, len(names)+1)}
	requests.All[0] = r.Spec.Explain
	for number := 1; number <= len(names) && err == nil; number++ {
		requests.All[number], err = readOptional[sweep.Explain](ctx, l, r.Keys().Request(number))
	}
	return requests, err
}

// Add stores a request, unless it repeats the latest, and returns its number.
func (q *Requests) Add(ctx context.Context, e *sweep.Explain) (number int, err error) {
	latest, _ := json.Marshal(q.All[len(q.All)-1]) // it holds only text and whole numbers
	if wanted, _ := json.Marshal(e); len(q.All) > 1 && bytes.Equal(latest, wanted) {
		return len(q.All) - 1, nil
	}
	for number = len(q.All); ; number++ {
		if err = artifacts.WriteJSON(ctx, q.ledger.Store, q.run.Keys().Request(number), e, artifacts.KeepFirst); !errors.Is(err, artifacts.ErrExists) {
			return number, err
		}
	}
}

// IDs returns those of the explanations that any request asks for of a trial.
func (q *Requests) IDs(dataset string, t sweep.Trial) (ids []string) {
	for _, e := range q.All {
		if e == nil || !e.Selects(dataset, t) {
			continue
		}
		for _, explainer := range e.Explainers {
			ids = append(ids, q.study.Explanation(t, sweep.Job{Explainer: explainer, Budget: e.Budget}))
		}
	}
	return ids
}

// Answer is a job's explanation, or nil if that is yet to be made.
type Answer struct {
	sweep.Job
	*Explanation
	// Local is how many of its rows are to be listed.
	Local int
}

// NoRequest is the number of no request.
const NoRequest = -1

// Answers returns what holds for a trial, by explainer. An explanation that was
// never made is passed over, unless the current request asks for it.
func (q *Requests) Answers(ctx context.Context, dataset string, t sweep.Trial, current int) (answers []Answer, err error) {
	for _, explainer := range q.study.Explainers {
		for number, e := range slices.Backward(q.All) {
			if e == nil || !slices.Contains(e.Explainers, explainer) || !e.Selects(dataset, t) {
				continue
			}
			job := sweep.Job{Explainer: explainer, Budget: e.Budget}
			found, stale, err := q.ledger.Explanation(ctx, q.run, q.study.Explanation(t, job))
			if err != nil {
				return nil, err
			} else if found != nil || stale || number == current {
				answers = append(answers, Answer{job, found, e.Local})
				break
			}
		}
	}
	return answers, nil
}
