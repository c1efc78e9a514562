package activities

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/view"
)

// plan brings a data set's journal up to date, and stores the packs of its unfinished trials.
func (j *job) plan(ctx context.Context, in protocol.DatasetRef) (out protocol.Planned, err error) {
	var part *repo.Part
	var turn repo.Turn
	var share protocol.Share
	err = parallel.All(
		func() (err error) {
			part, turn, err = j.part(ctx, in)
			return err
		},
		func() error {
			share, _ = j.share(ctx, in.TrainOn)
			return nil
		},
	)
	if err != nil {
		return out, err
	}
	part.PoolSize = j.run.Spec.AtOnce(share.Packs)
	if in.Verify {
		if err := part.Verify(ctx, in.Request > 0); err != nil {
			return out, err
		}
	}
	part.Tick(in.Seconds)
	plan, err := part.Plan(ctx, j.study.Study)
	if err != nil {
		return out, err
	}
	out, err = j.commit(ctx, in, part, turn, plan)
	if plan.Train != nil {
		out.Share = share
	}
	// Slots wait for a plan with work. After the last plan of the only data set, the run's own tables come next.
	hasWork := plan.Round > 0
	runGoesOn := hasWork || len(j.run.Spec.Datasets) > 1 || j.run.Spec.Explain != nil
	if err == nil && runGoesOn && view.HasInterim(j.run.Spec) {
		_, err = j.tallies.SaveInterim(ctx, j.study.Source(j.repo, j.run), part, out.Chunk, hasWork)
	}
	return out, err
}

// steer adds the latest results to an async search's journal, and stores the packs that it then decides on.
func (j *job) steer(ctx context.Context, in protocol.Steering) (out protocol.Planned, err error) {
	part, turn, err := j.part(ctx, in.DatasetRef)
	if err != nil {
		return out, err
	}
	part.Tick(in.Seconds)
	plan, err := part.Steer(ctx, j.study.Study, in.Segments, in.Room)
	if err != nil {
		return out, err
	}
	return j.commit(ctx, in.DatasetRef, part, turn, plan)
}

// commit stores a plan's packs, and the events that led to it.
func (j *job) commit(ctx context.Context, in protocol.DatasetRef, part *repo.Part, turn repo.Turn, plan *scheduler.Plan) (out protocol.Planned, err error) {
	var next int
	var ranking *protocol.Ranking
	err = parallel.All(
		func() (err error) {
			out, err = j.savePlan(ctx, in, plan, "train")
			return err
		},
		func() (err error) {
			next, err = part.Commit(ctx, turn)
			return err
		},
		func() error {
			const every = 8 // slots may be waiting for an async search
			if search := j.run.Spec.Search; search != nil && search.Async && in.Chunk%every != 0 {
				return nil
			}
			return part.Compact(ctx)
		},
		func() error {
			if in.Rank || plan.Round == 0 {
				ranking = rank(part)
			}
			return nil
		},
	)
	out.Ranking = ranking
	out.Chunk = next
	if search := j.run.Spec.Search; search != nil {
		out.Async = search.Async
		out.InRounds = search.Stepwise() && !search.Async
		out.Joinable = out.Joinable && !search.Async
	}
	return out, err
}

// record adds to a data set's journal the trials in some segments.
func (j *job) record(ctx context.Context, in protocol.Recording) (out protocol.Recorded, err error) {
	part, turn, err := j.part(ctx, in.DatasetRef)
	if err != nil {
		return out, err
	}
	if err := part.AddSegments(ctx, in.Segments); err != nil {
		return out, err
	}
	if err := part.Compact(ctx); err != nil {
		return out, err
	}
	out.Chunk, err = part.Commit(ctx, turn)
	if err != nil {
		return out, err
	}
	if !view.HasInterim(j.run.Spec) {
		out.Ranking = rank(part)
		return out, nil
	}
	leader, err := j.tallies.SaveInterim(ctx, j.study.Source(j.repo, j.run), part, out.Chunk, false)
	out.Ranking = &protocol.Ranking{Leader: leader}
	return out, err
}

func rank(part *repo.Part) *protocol.Ranking {
	return &protocol.Ranking{Leader: view.LeaderSoFar(part)}
}

// part returns a data set's part of the run, and this attempt's turn to add to its journal.
func (j *job) part(ctx context.Context, in protocol.DatasetRef) (*repo.Part, repo.Turn, error) {
	turn := repo.Turn{Chunk: in.Chunk, Attempt: int(j.info.Attempt)}
	info, err := j.datasetInfo(ctx, in.Dataset)
	if err != nil {
		return nil, turn, err
	}
	part, err := j.repo.PartBefore(ctx, j.run, info, turn)
	return part, turn, err
}

func (j *job) datasetInfo(ctx context.Context, dataset int) (*dataset.Info, error) {
	info, err := j.repo.Info(ctx, j.run, dataset)
	if info == nil && err == nil {
		return nil, artifacts.Damaged(j.config.Store, j.run.Keys().Dataset(dataset))
	}
	return info, err
}

// savePlan stores a plan's packs, and returns what the workflow needs to know of them.
func (j *job) savePlan(ctx context.Context, in protocol.DatasetRef, plan *scheduler.Plan, work string) (protocol.Planned, error) {
	// Each attempt has lists of its own, so that one that was given up for
	// dead cannot overwrite the packs that are being run.
	prefix := fmt.Sprintf("%d-%s-", in.Dataset, strings.ToLower(rand.Text()[:6]))
	out := protocol.Planned{
		Prepare:  protocol.Packs{List: prefix + "prepare"},
		Train:    protocol.Packs{List: prefix + work},
		Round:    plan.Round,
		Progress: plan.Progress,
		Chunk:    in.Chunk,
		Joinable: j.run.Spec.Command != nil,
	}
	var prepare, train repo.PackList
	for batch := range plan.Batches() {
		if err := errors.Join(prepare.Add(batch.Prepare), train.Add(batch.Train), ctx.Err()); err != nil {
			return out, err
		}
		countPacks(&out.Prepare, batch.Prepare)
		countPacks(&out.Train, batch.Train)
		out.Progress.Work += batch.Seconds()
	}
	out.Progress.Notes = protocol.AddNotes(j.run.Spec.ShownNotes(plan.Notes), j.allNotes()...)
	return out, parallel.All(
		func() error { return j.repo.SavePacks(ctx, j.run, out.Prepare.List, prepare) },
		func() error { return j.repo.SavePacks(ctx, j.run, out.Train.List, train) },
	)
}

// countPacks adds some packs to a list's count, and labels the first of the list.
func countPacks(list *protocol.Packs, packs []scheduler.Pack) {
	const mostLabels = 500
	list.Count += len(packs)
	for _, pack := range packs[:min(len(packs), mostLabels-len(list.Labels))] {
		list.Labels = append(list.Labels, pack.Label())
	}
}
