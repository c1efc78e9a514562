// Package protocol is what the starter, the workflows and the activities say to
// each other through Temporal: names, keys and counts. Running sweeps outlive a
// build, so fields may be added here and never renamed.
package protocol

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
	Reopen  = "Reopen"
	Ingest  = "Ingest"
	Plan    = "Plan"
	Record  = "Record"
	Steer   = "Steer"
	Prepare = "Prepare"
	Train   = "Train"
	Collect = "Collect"
	Report  = "Report"
	Finish  = "Finish"
	Survey  = "Survey"
	Notify  = "Notify"

	PlanExplanations = "PlanExplanations"
	Explain          = "Explain"
)

// The priorities that a sweep may have, other than the usual one.
const (
	LowPriority  = "low"
	HighPriority = "high"
)

// Types of error that are not retried.
const (
	// BadData is for the user to mend, in the data or the sweep file.
	BadData = "BadData"
	// Unusable means that the store or the worker cannot serve the run.
	Unusable = "Unusable"
	// Failing means that the run was stopped for its failed trials.
	Failing = "Failing"
	// TrialsFailed means that the run came to its end with failed trials. The error's details are its Outcome.
	TrialsFailed = "TrialsFailed"
	// WasReset ends a Dataset that has been reset in Temporal. Its Sweep then starts over.
	WasReset = "WasReset"
)

// Types of error with which a worker leaves an activity to others.
const (
	// HandedBack is no fault: the worker is stopping, or another has more room.
	HandedBack = "HandedBack"
	// Declined comes from a worker that cannot serve the run, or has stepped aside.
	Declined = "Declined"
)

// Heartbeat says where an activity is. Temporal hands the last one to its next attempt.
type Heartbeat struct {
	Position
	Worker string `json:"worker,omitempty"`
	// Waiting says what holds the activity up, if anything does.
	Waiting string `json:"waiting,omitempty"`
	// Ended is set in an attempt's last heartbeat, and Returned counts the attempts that got so far.
	Ended    bool `json:"ended,omitempty"`
	Returned int  `json:"returned,omitempty"`
	// FailedOn names a worker for each attempt that ended in an error which may not pass.
	FailedOn []string `json:"failed_on,omitempty"`
}

// Position says where a pack is.
type Position struct {
	Trial  string `json:"trial,omitempty"`
	Number int    `json:"number,omitempty"`
	Of     int    `json:"of,omitempty"`
	Epoch  int    `json:"epoch,omitempty"`
	// Score is the sweep's metric so far, where a program has reported a finite one.
	Score *float64 `json:"score,omitempty"`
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

// Explaining is the phase in which a Snapshot's Explained moves.
const Explaining = "explaining"

// SweepInput starts a Sweep workflow.
type SweepInput struct {
	Run      Run      `json:"run"`
	Datasets []string `json:"datasets"`
	// NoData is set if the one data set is a placeholder, whose name is not shown.
	NoData bool `json:"no_data,omitempty"`
	// Trials is the number for each data set.
	Trials        int    `json:"trials"`
	Pool          string `json:"pool"`
	Parallelism   int    `json:"parallelism,omitempty"`
	Metric        string `json:"metric"`
	LowerIsBetter bool   `json:"lower_is_better,omitempty"`
	// About describes the sweep, a line at a time.
	About []string `json:"about,omitempty"`
	// Dashboard is the address of the run's page there, without a token. It may be empty.
	Dashboard string `json:"dashboard,omitempty"`
	// Searchable is set if the cluster has the search attributes.
	Searchable bool `json:"searchable,omitempty"`
	// Explain asks for explanations after training: the sweep file's, or for a run
	// that has ended, those of the numbered Request.
	Explain bool `json:"explain,omitempty"`
	Request int  `json:"request,omitempty"`
	// Restarted is set if the workflow starts over after a reset in Temporal.
	Restarted bool `json:"restarted,omitempty"`
	// These are the sweep file's.
	Priority    string `json:"priority,omitempty"`
	MaxFailures int    `json:"max_failures,omitempty"`
	Webhook     string `json:"webhook,omitempty"`
}

// Reopening is the input of Reopen, whose output has the number of the next chunk of each data set's journal.
type Reopening struct {
	Run Run `json:"run"`
	// Request is set if the run had ended before, and keeps that outcome.
	Request int `json:"request,omitempty"`
}

// DatasetRef is the input of Ingest, Plan and PlanExplanations.
type DatasetRef struct {
	Run     Run `json:"run"`
	Dataset int `json:"dataset"`
	Request int `json:"request,omitempty"`
	// Chunk is the number of the next chunk of the data set's journal.
	Chunk int `json:"chunk,omitempty"`
	// Verify asks Plan to make sure that the store still has what the journal names.
	Verify bool `json:"verify,omitempty"`
	// TrainOn is the pool whose Share a plan is to give.
	TrainOn string `json:"train_on,omitempty"`
	// Seconds have passed since the last Plan or Steer, and count against a search's time limit.
	Seconds float64 `json:"seconds,omitempty"`
	// Rank asks Plan or Steer for a Ranking. A plan that finds nothing left to do has one anyway.
	Rank bool `json:"rank,omitempty"`
}

// Steering is the input of Steer, whose output is a Planned with the new packs alone.
type Steering struct {
	DatasetRef
	Segments []string `json:"segments,omitempty"`
	// Room is the number of packs that are wanted.
	Room int `json:"room"`
}

// Recording is the input of Record.
type Recording struct {
	DatasetRef
	Segments []string `json:"segments"`
}

// Recorded is its output.
type Recorded struct {
	// Chunk is the number of the journal's next chunk.
	Chunk   int      `json:"chunk"`
	Ranking *Ranking `json:"ranking,omitempty"`
}

// Ingested is the output of Ingest.
type Ingested struct {
	Hash string `json:"hash"`
	// Own tells apart data sets with one hash and different parameters of their own.
	Own      string   `json:"own,omitempty"`
	Progress Progress `json:"progress"`
	// Chunk is above 0 for a run that has a journal already, and is the number of its next chunk.
	Chunk int `json:"chunk,omitempty"`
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
	// Chunk is the number of the journal's next chunk.
	Chunk int   `json:"chunk,omitempty"`
	Share Share `json:"share,omitzero"`
	// Joinable is set if the packs in Train were made without knowing their cost, so that short ones may be joined.
	Joinable bool `json:"joinable,omitempty"`
	// Async is set for a search that is steered while its packs run, and InRounds for one that waits for them.
	Async    bool `json:"async,omitempty"`
	InRounds bool `json:"in_rounds,omitempty"`
	// Ranking is nil unless the configurations were ranked.
	Ranking *Ranking `json:"ranking,omitempty"`
}

// PackRef is the input of Prepare, Train and Explain.
type PackRef struct {
	Run  Run    `json:"run"`
	List string `json:"list"`
	Pack int    `json:"pack"`
	// More is the number of packs after it that are joined to it.
	More int `json:"more,omitempty"`
	// Again is set for a pack that a pause has taken back.
	Again bool `json:"again,omitempty"`
	// Seconds is what such packs have taken so far, if any has been timed.
	Seconds float64 `json:"seconds,omitempty"`
}

// PackDone is their output.
type PackDone struct {
	Progress
	// Segments have the trials that the pack has computed.
	Segments []string `json:"segments,omitempty"`
}

// Collected is the output of Collect.
type Collected struct {
	Trials Counts   `json:"trials"`
	Notes  []string `json:"notes,omitempty"`
	// Incomplete lists the data sets that lack a trial's result.
	Incomplete []int `json:"incomplete,omitempty"`
	// Explained counts the trials in the tables of explanations, if those were made.
	Explained int `json:"explained,omitempty"`
	// Leaders has those of the first data sets.
	Leaders []Leader `json:"leaders,omitempty"`
}

// Reported is the output of Report.
type Reported struct {
	Location string   `json:"location"`
	Notes    []string `json:"notes,omitempty"`
}

// Ending is the input of Finish, whose output is the Outcome as it was stored.
type Ending struct {
	Run     Run     `json:"run"`
	Outcome Outcome `json:"outcome"`
	// Request is set if the run had ended before, and keeps that outcome.
	Request int `json:"request,omitempty"`
}

// Notification is the input of Notify. A tick that could not become a run has no run id.
type Notification struct {
	Run     Run     `json:"run"`
	Webhook string  `json:"webhook"`
	Outcome Outcome `json:"outcome"`
	// Leaders has a line for each of the first data sets.
	Leaders []string `json:"leaders,omitempty"`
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
	// SharedEpochs is as in Progress.
	SharedEpochs int `json:"shared_epochs,omitempty"`
	// Leaders has those of the first data sets, among the trials that are finished.
	Leaders []Leader `json:"leaders,omitempty"`
}
