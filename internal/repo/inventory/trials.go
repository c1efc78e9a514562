package inventory

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// datasetFollower marks what one data set of a run needs.
type datasetFollower struct {
	follower
	run       *repo.Run
	ended     *repo.Ended // nil if the run may still be going
	study     *study.Study
	part      *repo.Part
	partition *partition
}

func (d *datasetFollower) follow(ctx context.Context, info *dataset.Info) (err error) {
	d.need(artifacts.DataKey(info.Data.Hash))
	d.partition = d.Inventory.partition(repo.PartitionID(d.run.Spec.Study, info.Data.Hash))
	d.needItem(d.partition.indexItem())
	d.part, err = d.repo.Part(ctx, d.run, info)
	if err != nil {
		return err
	}
	requests, err := d.repo.Requests(ctx, d.run, d.study)
	if err != nil {
		return err
	}
	// One trial, best a finished one, tells what all those with its need have shared.
	examples := map[[2]string]sweep.Trial{}
	for _, t := range d.part.Trials() {
		d.trial(t.ID)
		for _, id := range requests.IDs(info.Name, t) {
			d.needOne(segment.Explanation.Key(id))
		}
		if d.study.Prepared == nil {
			continue
		}
		group, need := d.study.Preparation(t)
		if example, known := examples[[2]string{group, need}]; !known || !d.hasResult(example.ID) {
			examples[[2]string{group, need}] = t
		}
	}
	var trials []sweep.Trial
	for _, t := range examples {
		trials = append(trials, t)
	}
	return d.preparations(ctx, trials)
}

func (d *datasetFollower) hasResult(id string) bool {
	outcome := d.part.Outcome(id)
	return outcome != nil && outcome.Status != trial.Failed
}

func (d *datasetFollower) trial(id string) {
	d.needItem(artifacts.LogKey(id))
	d.needItem(artifacts.OutputsFolder(id))
	d.needItem(artifacts.StrikesFolder(id))
	if d.run.Spec.KeepCheckpoints || d.ended == nil || d.ended.Status != protocol.Completed {
		d.needItem(artifacts.CheckpointsItem(id))
	}
	// A trial that the run has not finished may use any copy when the run is taken up again.
	var used segment.Name
	if d.hasResult(id) {
		used = segment.Name(d.part.Outcome(id).Segment)
	}
	if outcome := d.part.Outcome(id); outcome != nil && outcome.Status == trial.Stopped {
		d.needCopy(repo.KeyOf(outcome), used)
		return
	}
	d.needCopy(segment.Result.Key(id), used)
	if d.run.Spec.KeepModels {
		d.needCopy(segment.Model.Key(id), used)
	}
}

// needCopy marks the copy of a record that was first stored in a segment. Without such a one, it marks them all.
func (d *datasetFollower) needCopy(key segment.Key, in segment.Name) {
	if in == repo.Format1 && d.needItem(repo.Format1Object(key)) {
		return
	}
	copies := d.partition.copies[key]
	// A removal that was cut short leaves a record in two segments of one origin.
	isNamed := func(r *record) bool { return r.Segment.Origin() == in.Origin() }
	named := slices.ContainsFunc(copies, isNamed)
	for _, r := range copies {
		if !named || isNamed(r) {
			r.neededBy(d.holder)
		}
	}
	if !named {
		d.needItem(repo.Format1Object(key))
	}
}

// needOne marks the copy of a preparation or an explanation that the run is likely to have
// used, which no journal says: the newest that is not from a later run, or else the oldest.
func (d *datasetFollower) needOne(key segment.Key) {
	copies := d.partition.copies[key]
	earlier := slices.IndexFunc(copies, func(r *record) bool { return r.Segment.Run() <= d.run.ID })
	switch {
	case d.ended == nil:
		d.needCopy(key, "")
	case earlier >= 0:
		copies[earlier].neededBy(d.holder)
	case d.needItem(repo.Format1Object(key)):
	case len(copies) > 0:
		copies[len(copies)-1].neededBy(d.holder)
	}
}

func (d *datasetFollower) preparations(ctx context.Context, trials []sweep.Trial) error {
	const resultsAtOnce = 256
	for some := range slices.Chunk(trials, resultsAtOnce) {
		ids := make([]string, len(some))
		for i, t := range some {
			ids[i] = t.ID
		}
		results, err := d.part.Results(ctx, ids...)
		if err != nil {
			return err
		}
		for i, t := range some {
			for _, id := range d.study.Prepared(t, results[i]) {
				d.needOne(segment.Preparation.Key(id))
			}
		}
	}
	return ctx.Err()
}
