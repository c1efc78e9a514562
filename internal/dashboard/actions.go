package dashboard

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pcsweep/pcsweep/internal/repo"
)

type actionRequest struct {
	RunRef
	Action Action `path:"action" enum:"pause,resume,cancel,retry"`
}

type done struct {
	Message string `json:"message"`
}

func (s *Server) act(ctx context.Context, in *actionRequest) (done, error) {
	return s.steer(ctx, in.RunRef, func(ctx context.Context, run *repo.Run) (string, error) { return s.Cluster.Act(ctx, run, in.Action) })
}

func (s *Server) cancelTrial(ctx context.Context, in *TrialRef) (done, error) {
	return s.steer(ctx, in.RunRef, func(ctx context.Context, run *repo.Run) (string, error) {
		return s.Cluster.CancelTrial(ctx, run, in.Trial)
	})
}

// steer refuses an earlier run, since the commands go by a sweep's name and would hit the latest in its place.
func (s *Server) steer(ctx context.Context, ref RunRef, do func(context.Context, *repo.Run) (string, error)) (done, error) {
	run, err := s.findRun(ctx, ref)
	if err != nil {
		return done{}, err
	}
	newest, err := s.findRun(ctx, RunRef{ref.SweepRef, latest})
	if err != nil {
		return done{}, err
	}
	if newest.ID != run.ID {
		return done{}, huma.Error409Conflict("this sweep has a later run, " + newest.ID + "; open that one")
	}
	defer s.states.forget(string(run.Keys()))
	message, err := do(context.WithoutCancel(ctx), run) // a closed tab must not leave it half done
	return done{message}, err
}
