package repo

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Requests are all the explanations that have been asked of a run. They add up:
// for a trial and an explainer, the latest that was carried out holds.
type Requests struct {
	repo  *Repo
	run   *Run
	study *study.Study
	// All starts with the sweep file's. It has nil for one that is absent or damaged.
	All []*sweep.Explain
	// numbers has that of each request. The sweep file's is 0.
	numbers []int

	mu      sync.Mutex
	records map[string]*Records // by the data's hash
}

// Requests reads a run's requests.
func (l *Repo) Requests(ctx context.Context, r *Run, s *study.Study) (*Requests, error) {
	names, err := l.Store.List(ctx, r.Keys().Requests())
	if err != nil {
		return nil, err
	}
	var numbers []int
	for _, name := range names {
		if number, err := strconv.Atoi(strings.TrimSuffix(name, ".json")); err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	stored, err := parallel.Map(numbers, func(number int) (*sweep.Explain, error) {
		return readOptional[sweep.Explain](ctx, l, r.Keys().Request(number))
	})
	return &Requests{
		repo: l, run: r, study: s, records: map[string]*Records{},
		All:     slices.Insert(stored, 0, r.Spec.Explain),
		numbers: slices.Insert(numbers, 0, 0),
	}, err
}

// Get returns the request with a number, or nil.
func (q *Requests) Get(number int) *sweep.Explain {
	if i := slices.Index(q.numbers, number); i >= 0 {
		return q.All[i]
	}
	return nil
}

// Add stores a request, unless it repeats the latest, and returns its number.
func (q *Requests) Add(ctx context.Context, e *sweep.Explain) (number int, err error) {
	last := len(q.All) - 1
	latest, _ := json.Marshal(q.All[last]) // it holds only text and whole numbers
	wanted, _ := json.Marshal(e)
	if last > 0 && bytes.Equal(latest, wanted) {
		return q.numbers[last], nil
	}
	// The time keeps apart the requests of two people who ask at once.
	number = max(q.numbers[last]+1, int(time.Now().UnixMicro()))
	return number, artifacts.WriteJSON(ctx, q.repo.Store, q.run.Keys().Request(number), e, artifacts.Replace)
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
		for i, e := range slices.Backward(q.All) {
			if e == nil || !slices.Contains(e.Explainers, explainer) || !e.Selects(dataset, t) {
				continue
			}
			records, err := q.recordsOn(ctx, t.Data)
			if err != nil {
				return nil, err
			}
			job := sweep.Job{Explainer: explainer, Budget: e.Budget}
			found, damaged, err := records.Explanation(ctx, q.study.Explanation(t, job))
			if err != nil {
				return nil, err
			}
			if found != nil || damaged || q.numbers[i] == current {
				answers = append(answers, Answer{job, found, e.Local})
				break
			}
		}
	}
	return answers, nil
}

// Missing returns the jobs of the Answers that have no explanation.
func (q *Requests) Missing(ctx context.Context, dataset string, t sweep.Trial, current int) (jobs []sweep.Job, err error) {
	answers, err := q.Answers(ctx, dataset, t, current)
	for _, a := range answers {
		if a.Explanation == nil {
			jobs = append(jobs, a.Job)
		}
	}
	return jobs, err
}

func (q *Requests) recordsOn(ctx context.Context, dataHash string) (*Records, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.records[dataHash] == nil {
		records, err := q.repo.Records(ctx, q.run, dataHash)
		if err != nil {
			return nil, err
		}
		q.records[dataHash] = records
	}
	return q.records[dataHash], nil
}
