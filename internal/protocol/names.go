package protocol

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"
)

// The pools that every deployment has.
const (
	ControlPool = "control"
	CPUPool     = "cpu"
)

// TaskQueue returns a pool's task queue.
func TaskQueue(pool string) string { return "pcsweep-" + ASCII(pool) }

// A worker of the first release fails any run of a later store format that it is given. So the workflows
// of such runs have a queue that it does not poll, and their packs have types that it does not know.

// ControlQueue returns the task queue for the workflows of runs with a store format. No pool's name has a colon.
func ControlQueue(format int) string {
	if format < 2 {
		return TaskQueue(ControlPool)
	}
	return TaskQueue(ControlPool) + ":2"
}

// PackSuffix ends the activity types of packs, since store format 2.
const PackSuffix = "Pack"

// PackActivity returns the type that Prepare, Train or Explain has in runs with a store format.
func PackActivity(name string, format int) string {
	if format < 2 {
		return name
	}
	return name + PackSuffix
}

// WorkflowID is the same for every run of a sweep, so that only one runs at a time.
func WorkflowID(project, name string) string { return ASCII(project) + "/" + ASCII(name) }

// ExplainID is the WorkflowID of a sweep's explanations. No name has a colon.
func ExplainID(project, name string) string { return WorkflowID(project, name) + ":explain" }

// TrainingID is the id of the child workflow that trains on a data set of a run.
func TrainingID(run Run, dataset string) string {
	return WorkflowID(run.Project, run.Name) + "/" + run.ID + "/" + ASCII(dataset)
}

// ExplainingID is that of the child that explains those trials.
func ExplainingID(run Run, dataset string) string {
	return ExplainID(run.Project, run.Name) + "/" + run.ID + "/" + ASCII(dataset)
}

// ASCII returns a name as a part of an id in Temporal, which sends ids in gRPC headers and
// so takes only ASCII. Any other name becomes its ASCII start, a star and a hash.
func ASCII(name string) string {
	foreign := strings.IndexFunc(name, func(r rune) bool { return r > unicode.MaxASCII })
	if foreign < 0 {
		return name
	}
	return fmt.Sprintf("%.40s*%.6x", name[:foreign], sha256.Sum256([]byte(name)))
}
