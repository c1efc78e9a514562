package repo

import (
	"context"
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// A search looks back over at most this many runs of its sweep.
const mostAncestors = 20

// inherit starts a search with the decisions of the earlier run of it that came furthest.
func (p *Part) inherit(ctx context.Context) (notes []string, err error) {
	search := p.Spec.Search
	if search == nil || !search.Decides() && !search.MayEndEarly() || p.HasDecisions() || p.run.startsAnew() || p.run.HasFormat1() {
		return nil, nil
	}
	ids, err := p.repo.RunIDs(ctx, p.run.Project, p.run.Name)
	if err != nil {
		return nil, err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return id >= p.run.ID })
	var best []trial.Event
	for _, id := range slices.Backward(ids[max(0, len(ids)-mostAncestors):]) {
		earlier, err := p.sameIn(ctx, id)
		if err != nil {
			return nil, err
		} else if earlier == nil {
			continue
		}
		decisions, whole := p.Inherited(earlier.State)
		if whole || len(decisions) > len(best) {
			best = decisions
			notes = earlier.retryNotes()
		}
		if whole || earlier.run.startsAnew() {
			break
		}
	}
	p.add(best...)
	if p.EndedEarly() == "time" {
		notes = append(notes, fmt.Sprintf("%s: earlier runs of the search have taken %s, so it proposes no more; raise `time` beyond that, or start anew with --fresh",
			p.Info.Name, phrase.Duration(p.Elapsed())))
	}
	return notes, nil
}

func (r *Run) startsAnew() bool { return r.Fresh || r.Recompute }

// sameIn returns the part of an earlier run that has this search on this data, or nil.
func (p *Part) sameIn(ctx context.Context, id string) (*Part, error) {
	run, err := readOptional[Run](ctx, p.repo, artifacts.Run(p.run.Project, p.run.Name, id).Manifest())
	if run == nil || run.Spec.Search == nil {
		return nil, err
	}
	infos, err := p.repo.Infos(ctx, run)
	if err != nil {
		return nil, err
	}
	for _, info := range infos {
		if info != nil && p.SameSearch(scheduler.New(run.Spec, info.Data)) {
			return p.repo.Part(ctx, run, info)
		}
	}
	return nil, nil
}

func (p *Part) retryNotes() []string {
	failed := p.Failures()
	if failed == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s: the search keeps the choices of run %s, where %s failed; --fresh chooses anew",
		p.Info.Name, p.run.ID, phrase.Count(failed, "trial"))}
}
