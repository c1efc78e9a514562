package repo

import (
	"bytes"
	"context"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// A program that goes on from a shorter trial's checkpoint may end otherwise than one that runs straight
// through. Store format 1 has such results under the plain id, with no mark but a line in the log.

// dropContinued clears the outcomes that may be such results. authors has the run that computed each.
func (r *Records) dropContinued(ctx context.Context, outcomes []*trial.Outcome, authors []string) error {
	if !r.hasLengths() {
		return nil
	}
	return parallel.Each(len(outcomes), func(i int) error {
		if outcomes[i] == nil || outcomes[i].Segment != string(Format1) {
			return nil
		}
		continued, err := r.mayBeContinued(ctx, outcomes[i].Trial, authors[i])
		if continued {
			outcomes[i] = nil
		}
		return err
	})
}

// resumes reports whether the run may go on from a checkpoint. Those of programs have BorrowedField since store format 2.
func (r *Records) resumes(ctx context.Context, id string, state artifacts.Bundle) (bool, error) {
	if _, marked := state[BorrowedField]; marked || !r.hasLengths() {
		return r.Run.accepts(state), nil
	}
	continued, err := r.mayBeContinued(ctx, id, artifacts.Field[string](state, runField))
	return !continued && r.Run.accepts(state), err
}

// hasLengths reports whether a run of this format has programs that could go on from shorter ones.
func (r *Records) hasLengths() bool {
	return r.Run.Spec.Command != nil && r.Run.Spec.Axis(sweep.LengthParam).Values != nil && !r.Run.HasFormat1()
}

// mayBeContinued judges what a run of store format 1 has left of a trial. A sweep with keep_checkpoints asks for what another such has continued.
func (r *Records) mayBeContinued(ctx context.Context, id, authorID string) (bool, error) {
	author, err := r.runWithID(ctx, authorID)
	if err != nil {
		return false, err
	}
	if author != nil && author.Spec.Stopping() == nil && (!author.Spec.KeepCheckpoints || r.Run.Spec.KeepCheckpoints) {
		return false, nil
	}
	log, found, err := r.Log(ctx, id)
	return !found || !log.showsFreshStart(), err
}

// showsFreshStart reports whether a log is one of store format 1 that is whole, and tells of no checkpoint.
func (l Log) showsFreshStart() bool {
	return l.Attempt == "" && !bytes.Contains(l.Output, []byte("[pcsweep: going on from a checkpoint]")) &&
		!bytes.Contains(l.Output, []byte(" bytes are left out]"))
}

// runWithID finds a run in any sweep of any project. It returns nil for one that has been removed.
func (l *Repo) runWithID(ctx context.Context, id string) (*Run, error) {
	return cache.Get(l.Cache, "run with id "+id, func() (*Run, int, error) {
		const size = 1 << 16
		projects, err := l.folders(ctx, artifacts.SweepsFolder(""))
		if err != nil {
			return nil, 0, err
		}
		for _, project := range projects {
			runs, err := l.latestFirst(ctx, project)
			if err != nil {
				return nil, 0, err
			}
			for _, at := range runs {
				if at.ID == id {
					run, err := readOptional[Run](ctx, l, artifacts.Run(at.Project, at.Name, id).Manifest())
					return run, size, err
				}
			}
		}
		return nil, size, nil
	})
}
