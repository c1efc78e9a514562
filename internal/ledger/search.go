package ledger

import (
	"context"
	"maps"
	"math"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Search is the state of a run's search on some data. It is stored only to save
// work: if it is lost, the stored results lead to it again.
type Search struct {
	sweep.Trace
	// Tallies counts each candidate's trials at the last rung that judged it.
	Tallies []protocol.Progress `json:"tallies"`
	// Waiting lists the trials that it needs next, and is empty once it is over.
	Waiting []sweep.Trial `json:"-"`
}

// Search takes a search as far as the stored results allow. It writes nothing.
func (r *Results) Search(ctx context.Context, data sweep.Data) (*Search, error) {
	s, err := readOptional[Search](ctx, r.ledger, r.run.Keys().Search(searchID(data)))
	if s == nil {
		s = &Search{}
	}
	spec, rungs := r.run.Spec, r.run.Spec.Rungs()
	for err == nil && s.Waiting == nil {
		waiting := spec.Advance(&s.Trace, data.Variant)
		if len(waiting) == 0 {
			break
		}
		s.Tallies = append(s.Tallies, make([]protocol.Progress, len(s.Candidates)-len(s.Tallies))...)
		var next int
		err = r.walk(ctx, func(yield func([]Entry) bool) {
			for _, i := range waiting {
				if !yield(entriesOf(spec.TrialsOf(data, spec.Shortened(s.Candidates[i].Params, rungs[s.Rung])))) {
					return
				}
			}
		}, func(entries []Entry) error {
			s.judge(r.run, waiting[next], entries)
			next++
			return nil
		})
	}
	return s, err
}

func searchID(data sweep.Data) string { return sweep.Digest(data.Hash, data.Kind+data.Own()) }

// judge gives a candidate its loss, or else notes the trials that it waits for.
func (s *Search) judge(run *Run, candidate int, entries []Entry) {
	var tally protocol.Progress
	var sum float64
	for _, e := range entries {
		if e.Result == nil {
			s.Waiting = append(s.Waiting, e.Trial)
			continue
		}
		run.Tally(&tally, e.Trial, e.Result)
		if score, has := e.Result.Number(run.Spec.Metric); has && e.Result.Status() == OK {
			sum += score
		} else {
			sum = math.NaN()
		}
	}
	if tally.Trials.Finished() < len(entries) {
		return
	}
	loss := run.Spec.Loss(sum / float64(len(entries)))
	if math.IsNaN(loss) || math.IsInf(loss, 0) {
		loss = sweep.Lost
	}
	c := &s.Candidates[candidate]
	c.Losses, s.Tallies[candidate] = append(c.Losses, loss), tally
}

// SaveSearch stores a search's state.
func (l *Ledger) SaveSearch(ctx context.Context, r *Run, data sweep.Data, s *Search) error {
	return artifacts.WriteJSON(ctx, l.Store, r.Keys().Search(searchID(data)), s, artifacts.Replace)
}

// entries returns a candidate's trials. One that was stopped has the ids and the
// results of its last rung, and one that may yet be has no results.
func (s *Search) entries(spec *sweep.Spec, data sweep.Data, c sweep.Candidate) []Entry {
	rungs, rung := spec.Rungs(), s.Rung
	if c.Stopped {
		rung = len(c.Losses) - 1
	}
	entries := entriesOf(spec.TrialsOf(data, spec.Shortened(c.Params, rungs[rung])))
	for i := range entries {
		e := &entries[i]
		if e.Params = c.Params; c.Stopped {
			e.stoppedAt = rungs[rung]
		} else {
			e.undecided = rung < len(rungs)-1
		}
	}
	return entries
}

// stopped returns a rung's result as that of a trial which went no further.
func (r Result) stopped(length int) Result {
	r = maps.Clone(r)
	if r["stopped_at"] = int64(length); r.Status() == OK {
		r["status"] = Stopped
	}
	return r
}

// rungTrials returns the ids of the trials with which a run's searches judged candidates early.
func (l *Ledger) rungTrials(ctx context.Context, r *Run) (map[string]bool, error) {
	ids := map[string]bool{}
	if r.Spec.Search == nil || r.Spec.Search.Stopping == nil {
		return ids, nil
	}
	results, err := l.Results(ctx, r, false)
	for i := 0; i < len(r.Spec.Datasets) && err == nil; i++ {
		err = results.addRungTrials(ctx, i, ids)
	}
	return ids, err
}

func (r *Results) addRungTrials(ctx context.Context, dataset int, ids map[string]bool) error {
	info, err := r.ledger.Info(ctx, r.run, dataset)
	if info == nil {
		return err
	}
	s, err := r.Search(ctx, info.Data)
	spec, rungs := r.run.Spec, r.run.Spec.Rungs()
	for _, c := range s.Candidates {
		for _, length := range rungs[:min(len(c.Losses), len(rungs)-1)] {
			for _, t := range spec.TrialsOf(info.Data, spec.Shortened(c.Params, length)) {
				ids[t.ID] = true
			}
		}
	}
	return err
}
