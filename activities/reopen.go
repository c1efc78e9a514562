package activities

import (
	"context"

	"github.com/pcsweep/pcsweep/internal/cluster"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// reopen lets a run go on after its workflow has been reset, and returns the number of each journal's next chunk.
func (j *job) reopen(ctx context.Context, in protocol.Reopening) ([]int, error) {
	if err := j.terminateChildren(ctx); err != nil {
		return nil, err
	}
	if in.Request > 0 { // Ingest finds the numbers then
		return make([]int, len(j.run.Spec.Datasets)), nil
	}
	return j.repo.Reopen(ctx, j.run)
}

// terminateChildren ends those that the reset has left running. They hold the ids of the new ones, and write the same journals.
func (j *job) terminateChildren(ctx context.Context) error {
	if j.member == nil {
		return nil
	}
	for _, name := range j.run.Spec.DatasetNames() {
		for _, id := range []string{protocol.TrainingID(j.ref, name), protocol.ExplainingID(j.ref, name)} {
			err := j.member.Client.TerminateWorkflow(ctx, id, "", "its sweep was reset")
			if err != nil && !cluster.IsNotFound(err) {
				return err
			}
		}
	}
	return nil
}
