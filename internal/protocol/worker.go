package protocol

import (
	"slices"
	"time"
)

// A worker reports at ReportInterval, and has been lost if it is silent for longer than lostAfter.
const (
	ReportInterval = 5 * time.Second
	lostAfter      = 20 * time.Second
	// A lost or stopped worker is expected back for this long, as after a pod's restart.
	expectedFor = 2 * time.Minute
)

// Worker is what a worker tells the cluster of itself.
type Worker struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	Pools   []string `json:"pools"`
	// Store is where its store is, and Commands says whether it runs users' programs.
	Store    string `json:"store"`
	Commands bool   `json:"allow_commands"`
	// Total is all that it has, and Free what a pack could have at once. CPUs are slots.
	Total Resources `json:"total"`
	Free  Resources `json:"free"`
	Busy  int       `json:"busy_slots"`
	// Trouble says why it has stepped aside, and takes no work.
	Trouble string `json:"trouble,omitempty"`
	// Refusals has the latest runs that it cannot serve.
	Refusals []Refusal `json:"refusals,omitempty"`
	// Orphans names the activities that it still runs, though Temporal has given up their attempts.
	Orphans []string  `json:"orphans,omitempty"`
	Stopped bool      `json:"stopped,omitempty"`
	Seen    time.Time `json:"seen"`
}

// Refusal says why a worker cannot serve a run on a pool.
type Refusal struct {
	Project string    `json:"project"`
	Sweep   string    `json:"sweep"`
	Run     string    `json:"run"`
	Pool    string    `json:"pool"`
	Cause   string    `json:"cause"`
	Last    time.Time `json:"last"`
}

// IsOf reports whether this is the refusal of a run on a pool.
func (r Refusal) IsOf(run Run, pool string) bool {
	return r.Project == run.Project && r.Sweep == run.Name && r.Run == run.ID && r.Pool == pool
}

// Alive reports whether the worker is running.
func (w Worker) Alive() bool { return !w.Stopped && time.Since(w.Seen) < lostAfter }

// Ready reports whether the worker takes work.
func (w Worker) Ready() bool { return w.Alive() && w.Trouble == "" }

// Expected reports whether the worker is alive, or may yet come back.
func (w Worker) Expected() bool { return time.Since(w.Seen) < expectedFor }

// Refuses returns why the worker cannot serve a run on a pool, or "".
func (w Worker) Refuses(run Run, pool string) string {
	for _, r := range w.Refusals {
		if r.IsOf(run, pool) {
			return r.Cause
		}
	}
	return ""
}

// Serves reports whether the worker is of a pool, and has not refused a run there.
func (w Worker) Serves(run Run, pool string) bool {
	return slices.Contains(w.Pools, pool) && w.Refuses(run, pool) == ""
}

// Share says how a run stands on its pool. It is zero where Temporal keeps no list of workers.
type Share struct {
	// Packs is how many of the run's packs the pool can run at once, and Slots how many slots that takes.
	Packs int `json:"packs,omitempty"`
	Slots int `json:"slots,omitempty"`
	// Sweeps counts the running sweeps of the run's project.
	Sweeps int `json:"sweeps,omitempty"`
}

// Surveying is the input of Survey, whose output is the Share once that is no longer the known one.
type Surveying struct {
	Run   Run    `json:"run"`
	Pool  string `json:"pool"`
	Known Share  `json:"known"`
}
