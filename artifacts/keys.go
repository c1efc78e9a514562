package artifacts

import (
	"fmt"
	"path"
	"strconv"
)

// StoreKey is the document that holds the store's id.
const StoreKey = "store.json"

// The folders of segments and of their index. Each has a folder for every partition.
const (
	SegmentsFolder = "segments"
	IndexFolder    = "index"
)

// SegmentKey holds some results, models, preparations and explanations.
func SegmentKey(partition, name string) string {
	return path.Join(SegmentsFolder, partition, name+".seg")
}

// IndexKey says which segments hold some of those.
func IndexKey(partition, name string) string { return path.Join(IndexFolder, partition, name+".idx") }

// The folders in which store format 1 has results, and what trials share.
const (
	TrialsFolder       = "trials"
	PreparationsFolder = "prepared"
)

// DataKey is the head of a parsed table. It is written after its blocks.
func DataKey(hash string) string { return path.Join("data", hash, "head.arrows") }

// DataBlockKey is one block of a parsed table's rows.
func DataBlockKey(hash string, block int) string {
	return path.Join("data", hash, strconv.Itoa(block)+".arrows")
}

// PreparationKey is something that trials share, such as a decomposition, in store format 1.
func PreparationKey(id string) string { return sharded(PreparationsFolder, id) }

// TrialKey is a trial's result in store format 1.
func TrialKey(id string) string { return sharded(TrialsFolder, id) }

// ModelKey is a trial's trained model in store format 1.
func ModelKey(id string) string { return sharded("models", id) }

// ExplanationKey is what one explainer found in a trial's model, in store format 1.
func ExplanationKey(id string) string { return sharded("explanations", id) }

// LogKey is what a trial's program printed.
func LogKey(id string) string { return sharded("logs", id) }

// FileKey is a file that is shipped to a program, byte for byte.
func FileKey(sha256 string) string { return path.Join("files", sha256) }

// OutputsFolder has the files that are kept with a trial.
func OutputsFolder(trial string) string { return path.Join("outputs", trial) }

// OutputKey is one of those, byte for byte.
func OutputKey(trial, sha256 string) string { return path.Join(OutputsFolder(trial), sha256) }

// CheckpointsFolder lists the lineages that have checkpoints or, given one, its checkpoints.
func CheckpointsFolder(lineage ...string) string {
	return path.Join("checkpoints", path.Join(lineage...))
}

// CheckpointKey is a trial's state at a position. Keys sort by position.
func CheckpointKey(lineage string, position int, trial string) string {
	return CheckpointsFolder(lineage, fmt.Sprintf("%09d-%s.arrows", position, trial))
}

// StrikesFolder lists the trials that have strikes or, given one, its strikes.
func StrikesFolder(trial ...string) string { return path.Join("strikes", path.Join(trial...)) }

// sharded keeps a directory's folders small.
func sharded(folder, id string) string { return path.Join(folder, id[:2], id+".arrows") }

// SweepsFolder lists a project's sweeps or, given a sweep's name too, its runs.
func SweepsFolder(project string, name ...string) string {
	return path.Join(append([]string{"sweeps", project}, name...)...)
}

// SchedulesFolder lists a project's schedules.
func SchedulesFolder(project string) string { return path.Join("schedules", project) }

// ScheduleKey is the sweep that a schedule runs.
func ScheduleKey(project, name string) string { return SchedulesFolder(project) + "/" + name + ".json" }

// RunKeys is the folder of one run, and names what lies in it.
type RunKeys string

// Run returns the keys of one run.
func Run(project, name, run string) RunKeys { return RunKeys(SweepsFolder(project, name, run)) }

// Manifest is what was submitted.
func (r RunKeys) Manifest() string { return string(r) + "/run.json" }

// Outcome is how the run ended.
func (r RunKeys) Outcome() string { return string(r) + "/outcome.json" }

// Dataset describes the sweep's i-th data set as it was read.
func (r RunKeys) Dataset(i int) string { return string(r) + "/datasets/" + strconv.Itoa(i) + ".json" }

// Table is a result table.
func (r RunKeys) Table(name string) string { return string(r) + "/" + name + ".arrow" }

// Checksums is the document of the tables' checksums. It is written after them.
func (r RunKeys) Checksums() string { return string(r) + "/tables.json" }

// Report is the HTML report.
func (r RunKeys) Report() string { return string(r) + "/report.html" }

// Journal is the folder of the journal of the sweep's i-th data set.
func (r RunKeys) Journal(i int) string { return string(r) + "/journal/" + strconv.Itoa(i) }

// Search holds how far the run's search has come on some data, in store format 1.
func (r RunKeys) Search(id string) string { return string(r) + "/search/" + id + ".json" }

// Failures is the folder of the trials that failed in this run, in store format 1.
func (r RunKeys) Failures() string { return string(r) + "/failures" }

// Failure is why a trial failed.
func (r RunKeys) Failure(trial string) string { return r.Failures() + "/" + trial }

// Requests is the folder of the explanations that were asked for after the run.
func (r RunKeys) Requests() string { return string(r) + "/explain" }

// Request is one of those. A later one has a higher number.
func (r RunKeys) Request(number int) string { return fmt.Sprintf("%s/%06d.json", r.Requests(), number) }

// Work is the folder of packs, which is removed when the run ends.
func (r RunKeys) Work() string { return string(r) + "/work" }

// LiveFolder has the results so far of the trials that are running.
func (r RunKeys) LiveFolder() string { return r.Work() + "/live" }

// Live is one of those.
func (r RunKeys) Live(trial string) string { return r.LiveFolder() + "/" + trial + ".arrows" }

// Cancellation is an empty object that asks for a trial to be stopped.
func (r RunKeys) Cancellation(trial string) string { return r.Work() + "/cancelled/" + trial }

// Board is the folder of the losses that the running trials of the i-th data set have reported.
func (r RunKeys) Board(i int) string { return r.Work() + "/board/" + strconv.Itoa(i) }

// Interim has the summary so far of the i-th data set of a large run.
func (r RunKeys) Interim(i int) string { return r.Work() + "/interim/" + strconv.Itoa(i) + ".arrows" }

// Packs is a list of packs, each of which has the trials that one activity handles.
func (r RunKeys) Packs(list string) string { return r.Work() + "/" + list + ".packs" }

// Pack is one pack of a list in store format 1.
func (r RunKeys) Pack(list string, i int) string {
	return r.Work() + "/" + list + "/" + strconv.Itoa(i) + ".json"
}
