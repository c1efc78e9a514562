// Package protocol is what the starter, the workflows and the activities say to
// each other through Temporal: names, keys and counts. Running sweeps outlive a
// build, so fields may be added here and never renamed.
package protocol

// The pools that every deployment has.
const (
	ControlPool = "control"
	CPUPool     = "cpu"
)

// TaskQueue returns a pool's task queue.
func TaskQueue(pool string) string { return "pcsweep-" + pool }

// Workflow types, and the query and signals that a Sweep takes.
const (
	SweepWorkflow   = "Sweep"
	DatasetWorkflow = "Dataset"
	// ExplainWorkflow is a Sweep that goes over a finished run again, to explain it.
	ExplainWorkflow = "Explain"

	ProgressQuery = "progress"
	PauseSignal   = "pause"
	ResumeSignal  = "resume"
)

// Activity types.
const (
	Ingest  = "Ingest"
	Plan    = "Plan"
	Prepare = "Prepare"
	Train   = "Train"
	Collect = "Collect"
	Report  = "Report"
	Finish  = "Finish"

	PlanExplanations = "PlanExplanations"
	Explain          = "Explain"
)

// Types of error that are not retried.
const (
	// BadData is for the user to mend, in the data or the sweep file.
	BadData = "BadData"
	// Unusable means that the store or the worker cannot serve the run.
	Unusable = "Unusable"
)

// HandedBack is the type of error with which a stopping worker returns an activity.
const HandedBack = "HandedBack"

// Heartbeat says where a pack is.
type Heartbeat struct {
	Trial  string `json:"trial,omitempty"`
	Number int    `json:"number,omitempty"`
	Of     int    `json:"of,omitempty"`
	Epoch  int    `json:"epoch,omitempty"`
}

// Run names one submission of a sweep.
type Run struct {
	Project string `json:"project"`
	Name    string `json:"name"`
	ID      string `json:"run"`
	// Store is the id of the store that holds it.
	Store string `json:"store"`
	// Format is the version of the stored formats that the submitter uses.
	Format int `json:"format"`
}

// WorkflowID is the same for every run of a sweep, so that only one runs at a time.
func WorkflowID(project, name string) string { return project + "/" + name }

// ExplainID is the WorkflowID of a sweep's explanations. No name has a colon.
func ExplainID(project, name string) string { return WorkflowID(project, name) + ":explain" }

// Explaining is the phase in which a Snapshot's Explained moves.
const Explaining = "explaining"

// SweepInput starts a Sweep workflow.
type SweepInput struct {
	Run      Run      `json:"run"`
	Datasets []string `json:"datasets"`
	// Trials is the number for each data set.
	Trials        int    `json:"trials"`
	Pool          string `json:"pool"`
	Parallelism   int    `json:"parallelism,omitempty"`
	Metric        string `json:"metric"`
	LowerIsBetter bool   `json:"lower_is_better,omitempty"`
	// About describes the sweep, a line at a time.
	About []string `json:"about,omitempty"`
	// Searchable is set if the cluster has the search attributes.
	Searchable bool `json:"searchable,omitempty"`
	// Explain asks for explanations after training: the sweep file's, or for a run
	// that has ended, those of the numbered Request.
	Explain bool `json:"explain,omitempty"`
	Request int  `json:"request,omitempty"`
}

// DatasetRef is the input of Ingest, Plan and PlanExplanations.
type DatasetRef struct {
	Run     Run `json:"run"`
	Dataset int `json:"dataset"`
	Request int `json:"request,omitempty"`
}

// Ingested is the output of Ingest.
type Ingested struct {
	Hash string `json:"hash"`
	// Own tells apart data sets with one hash and different parameters of their own.
	Own      string   `json:"own,omitempty"`
	Progress Progress `json:"progress"`
}

// Packs is a list of packs in the store.
type Packs struct {
	List  string `json:"list"`
	Count int    `json:"count"`
	// Labels says what each of the first packs holds.
	Labels []string `json:"labels,omitempty"`
}

// Planned is the output of Plan, and of PlanExplanations, whose packs stand in Train.
type Planned struct {
	Prepare Packs `json:"prepare"`
	Train   Packs `json:"train"`
	// Round is above 0 if there is more to plan after these packs, and rises as that goes on.
	Round    int      `json:"round,omitempty"`
	Progress Progress `json:"progress"`
}

// PackRef is the input of Prepare, Train and Explain, whose output is a Progress.
type PackRef struct {
	Run  Run    `json:"run"`
	List string `json:"list"`
	Pack int    `json:"pack"`
}

// Collected is the output of Collect.
type Collected struct {
	Trials Counts   `json:"trials"`
	Notes  []string `json:"notes,omitempty"`
	// Incomplete lists the data sets that lack a trial's result.
	Incomplete []int `json:"incomplete,omitempty"`
	// Explained counts the trials in the tables of explanations, if those were made.
	Explained int `json:"explained,omitempty"`
}

// Reported is the output of Report.
type Reported struct {
	Location string   `json:"location"`
	Notes    []string `json:"notes,omitempty"`
}

// Ending is the input of Finish.
type Ending struct {
	Run     Run     `json:"run"`
	Outcome Outcome `json:"outcome"`
	// Request is set if the run had ended before, and keeps that outcome.
	Request int `json:"request,omitempty"`
}

// Status is the state of a run.
type Status string

// The states. A run with a failed trial ends as Failed.
const (
	Running     Status = "running"
	Paused      Status = "paused"
	Completed   Status = "completed"
	Failed      Status = "failed"
	Cancelled   Status = "cancelled"
	Interrupted Status = "interrupted"
	// Skipped is a schedule's tick that started no sweep.
	Skipped Status = "skipped"
)

// Outcome is how a run ended, and the output of a Sweep workflow.
type Outcome struct {
	Status Status   `json:"status"`
	Trials Counts   `json:"trials"`
	Error  string   `json:"error,omitempty"`
	Notes  []string `json:"notes,omitempty"`
	// Report is where the report is, if one was written.
	Report string `json:"report,omitempty"`
	// Explained counts the trials whose models were to be explained.
	Explained Counts `json:"explained,omitzero"`
}
