package activities

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/planner"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// plan stores the packs of a data set's unfinished trials.
func (j *job) plan(ctx context.Context, in protocol.DatasetRef) (protocol.Planned, error) {
	return j.planWith(ctx, in, "train", func(info *dataset.Info) (*planner.Plan, error) {
		return planner.Make(ctx, j.ledger, j.run, j.study.Study, info)
	})
}

func (j *job) planWith(ctx context.Context, in protocol.DatasetRef, work string, makePlan func(*dataset.Info) (*planner.Plan, error)) (out protocol.Planned, err error) {
	info, err := j.ledger.Info(ctx, j.run, in.Dataset)
	if err != nil {
		return out, err
	} else if info == nil {
		return out, artifacts.Damaged(j.config.Store, j.run.Keys().Dataset(in.Dataset))
	}
	plan, err := makePlan(info)
	if err == nil && plan.Search != nil {
		out.Round, err = plan.Round, j.ledger.SaveSearch(ctx, j.run, info.Data, plan.Search)
	}
	if err != nil {
		return out, err
	}
	// Each attempt has lists of its own, so that one that was given up for
	// dead cannot overwrite the packs that are being run.
	attempt := fmt.Sprintf("%d-%s-", in.Dataset, strings.ToLower(rand.Text()[:6]))
	if out.Prepare, err = j.savePacks(ctx, attempt+"prepare", plan.Prepare); err != nil {
		return out, err
	}
	out.Train, err = j.savePacks(ctx, attempt+work, plan.Train)
	out.Progress, out.Progress.Work, out.Progress.Notes = plan.Progress, plan.Seconds(), protocol.AddNotes(plan.Notes, j.notes...)
	return out, err
}

func (j *job) savePacks(ctx context.Context, list string, packs []planner.Pack) (protocol.Packs, error) {
	const writers, mostLabels = 16, 500
	saved := protocol.Packs{List: list, Count: len(packs)}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	for i, pack := range packs {
		if i < mostLabels {
			saved.Labels = append(saved.Labels, pack.Label())
		}
		group.Go(func() error {
			return artifacts.WriteJSON(ctx, j.config.Store, j.run.Keys().Pack(list, i), pack, artifacts.KeepFirst)
		})
	}
	return saved, group.Wait()
}
