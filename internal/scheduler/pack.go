package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Pack is the work of one activity. All its trials are on one data set.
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
	// Rivals are what a live rule compares the watched trials with.
	Rivals Rivals `json:"rivals,omitempty"`
	// SharedEpochs counts those that trials take over from the ones before them.
	SharedEpochs int `json:"-"`

	lastTrained int // of the items
}

// Item is a trial in a pack.
type Item struct {
	sweep.Trial
	// Bytes estimates the memory that it takes beside its inputs.
	Bytes float64 `json:"bytes"`
	// Provisional is set if a search has yet to decide whether the trial goes on.
	Provisional bool `json:"provisional,omitempty"`
	// Keep is set if its last checkpoint is wanted.
	Keep bool `json:"keep,omitempty"`
	// Watched is set if a live rule may stop it.
	Watched bool `json:"watched,omitempty"`
	// Resumes is set if there was a checkpoint that it may go on from, when it was planned.
	Resumes bool `json:"resumes,omitempty"`
	// Followed is set if a later trial of the pack goes on from one of its states.
	Followed bool `json:"followed,omitempty"`
	// Jobs are the explanations that it lacks, in a pack that explains.
	Jobs []sweep.Job `json:"jobs,omitempty"`
}

// Bytes estimates the pack's memory at its peak.
func (p *Pack) Bytes() float64 {
	var largest float64
	for _, item := range p.Items {
		largest = max(largest, item.Bytes)
	}
	return p.DataBytes + largest + p.Others
}

// Label says which methods and seeds a pack holds.
func (p *Pack) Label() string {
	var methods []string
	for _, item := range p.Items {
		if method := item.Params[sweep.MethodParam]; method != "" && !slices.Contains(methods, method) {
			methods = append(methods, method)
		}
	}
	first := p.Items[0].Seed
	last := p.Items[len(p.Items)-1].Seed
	seeds := fmt.Sprintf("seeds %d to %d", first, last)
	if first == last {
		seeds = fmt.Sprintf("seed %d", first)
	}
	if methods == nil {
		return seeds
	}
	return strings.Join(methods, ", ") + "; " + seeds
}

// add appends a trial, whose inputs have a name.
func (p *Pack) add(trial priced, inputs string) {
	if len(p.Items) == 0 {
		p.DataKey = inputs
	} else if p.DataKey != inputs {
		p.DataKey = ""
	}
	if !trial.follows {
		p.lastTrained = len(p.Items)
	}
	p.Items = append(p.Items, trial.Item)
	p.Seconds += trial.cost.Seconds
	p.DataBytes = max(p.DataBytes, trial.cost.SharedBytes)
}
