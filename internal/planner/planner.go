// Package planner finds the trials that a run still has to compute, prices
// them, and packs them into activities.
package planner

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Pack is the work of one activity.
type Pack struct {
	Dataset string `json:"dataset"`
	Items   []Item `json:"items"`
	// Seconds is an estimate for one core, and DataBytes one of the memory for the trials' inputs.
	Seconds   float64 `json:"seconds"`
	DataBytes float64 `json:"data_bytes"`
	// DataKey names the inputs, if all the trials have the same.
	DataKey string `json:"data_key,omitempty"`
	// Others is the memory of the trials and inputs beyond the largest, in a pack that trains all at once.
	Others float64 `json:"others_bytes,omitempty"`
}

// Item is a trial, with an estimate of the memory that it takes beside its inputs.
type Item struct {
	sweep.Trial
	Bytes float64 `json:"bytes"`
	// Provisional is set if a search has yet to decide whether the trial goes on, and
	// Keep if its last checkpoint is wanted.
	Provisional bool `json:"provisional,omitempty"`
	Keep        bool `json:"keep,omitempty"`
	// Jobs are the explanations that it lacks, in a pack that explains.
	Jobs []sweep.Job `json:"jobs,omitempty"`
}

// Bytes estimates the pack's memory at its peak.
func (p *Pack) Bytes() (bytes float64) {
	for _, item := range p.Items {
		bytes = max(bytes, item.Bytes)
	}
	return p.DataBytes + bytes + p.Others
}

// Label says which methods and seeds a pack holds.
func (p *Pack) Label() string {
	var methods []string
	for _, item := range p.Items {
		if method := item.Params[sweep.MethodParam]; method != "" && !slices.Contains(methods, method) {
			methods = append(methods, method)
		}
	}
	first, last := p.Items[0].Seed, p.Items[len(p.Items)-1].Seed
	seeds := fmt.Sprintf("seeds %d to %d", first, last)
	if first == last {
		seeds = fmt.Sprintf("seed %d", first)
	}
	if methods == nil {
		return seeds
	}
	return strings.Join(methods, ", ") + "; " + seeds
}

// Plan is what one data set of a run needs.
type Plan struct {
	// Progress counts all the data set's trials, and those already finished.
	protocol.Progress
	Prepare, Train []Pack

	// While a search goes on, the packs are only its next round. Round then rises with
	// each judgement, and Later estimates the seconds of the rounds after this.
	Search *ledger.Search
	Round  int
	Later  float64
}

// Seconds estimates the plan's time on one core.
func (p *Plan) Seconds() (seconds float64) {
	for _, packs := range [][]Pack{p.Prepare, p.Train} {
		for _, pack := range packs {
			seconds += pack.Seconds
		}
	}
	return seconds + p.Later
}

// Bytes estimates the memory of the largest pack.
func (p *Plan) Bytes() (bytes float64) {
	for _, pack := range slices.Concat(p.Prepare, p.Train) {
		bytes = max(bytes, pack.Bytes())
	}
	return bytes
}

// Make plans one data set against what the store holds. It writes nothing.
func Make(ctx context.Context, l *ledger.Ledger, run *ledger.Run, s *study.Study, info *dataset.Info) (*Plan, error) {
	results, err := l.Results(ctx, run, true)
	if err != nil {
		return nil, err
	}
	plan, work, shape := &Plan{}, newWork(s, info.Name), shapeOf(info, run.Spec.Split)
	if run.Spec.Search != nil {
		if plan.Search, err = results.Search(ctx, info.Data); err != nil {
			return nil, err
		}
	}
	addMissing := func(entries []ledger.Entry) error {
		cost := s.Estimate(entries[0].Stored.Params, shape)
		for _, e := range entries {
			if plan.Trials.Total++; e.Result != nil {
				run.Tally(&plan.Progress, e.Trial, e.Result)
			} else {
				work.add(e.Stored, &cost)
			}
		}
		return nil
	}
	if waits(plan.Search) {
		plan.addRound(work, run.Spec, info.Data.Variant, shape)
	} else {
		err = results.Walk(ctx, info.Data, addMissing)
	}
	if plan.Prepare, plan.Train = work.packs(); run.Spec.Device == sweep.CUDA && s.Together {
		plan.Train = work.gpuPacks()
	}
	plan.mark(run.Spec)
	return plan, err
}

func shapeOf(info *dataset.Info, split sweep.Split) study.Shape {
	if info.Data.Kind != sweep.Tabular {
		return study.Shape{Kind: info.Data.Kind}
	}
	train := float64(info.Rows - info.TestRows)
	if info.TestRows == 0 {
		train *= 1 - split.Test
	}
	rows := max(2, int(math.Floor(train*(1-split.Validation))))
	return study.Shape{Train: rows, HeldOut: info.Rows - rows, Features: len(info.FeatureNames), Classes: len(info.ClassNames)}
}
