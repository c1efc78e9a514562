package repo

import (
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Input returns what starts the run's workflow, to train on a pool. Its count of
// trials, which only shows progress, is the mean over the data sets rounded up.
func (r *Run) Input(pool string, searchable bool) protocol.SweepInput {
	spec := r.Spec
	in := protocol.SweepInput{
		Run: r.Run, Datasets: spec.DatasetNames(), Trials: (spec.Trials() + len(spec.Datasets) - 1) / len(spec.Datasets), Pool: pool, Parallelism: spec.Parallelism,
		Metric: spec.Metric, LowerIsBetter: spec.Goal == sweep.Min, Searchable: searchable, Explain: spec.Explain != nil,
		Priority: spec.Priority, MaxFailures: spec.MaxFailures, Webhook: spec.Webhook,
	}
	in.Run.Format = artifacts.StoreFormat // a run of an earlier release may be explained by this one
	in.NoData = spec.HasNoData()
	if !in.NoData {
		in.About = append(in.About, "data sets: "+phrase.Some(in.Datasets))
	}
	in.About = append(in.About, fmt.Sprintf("seeds: %d", len(spec.Seeds)))
	for _, axis := range spec.Axes {
		if axis.Distribution != "" {
			in.About = append(in.About, fmt.Sprintf("%s: %s from %s to %s", axis.Name, axis.Distribution, axis.Values[0], axis.Values[1]))
		} else if values := spec.Values(axis.Name); len(values) > 1 || values != nil && !slices.Equal(values, axis.Default) {
			in.About = append(in.About, axis.Name+": "+phrase.Some(values))
		}
	}
	if spec.Search != nil {
		in.About = append(in.About, "search: "+spec.Search.About())
	}
	in.About = append(in.About, fmt.Sprintf("ranked by %s, trained on the pool %s", spec.Metric, pool))
	return in
}
