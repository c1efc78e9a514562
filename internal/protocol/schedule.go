package protocol

import "time"

// TickWorkflow is what a schedule starts, and Submit the activity that turns
// the schedule's sweep into a run.
const (
	TickWorkflow = "ScheduledRun"
	Submit       = "Submit"
)

// TickInput starts a TickWorkflow.
type TickInput struct {
	// Schedule names the schedule in the store. It has no run id.
	Schedule Run    `json:"schedule"`
	Pool     string `json:"pool"`
	// Searchable is set if the cluster has the search attributes.
	Searchable bool `json:"searchable,omitempty"`
	// Webhook is told of a tick that could not become a run.
	Webhook string `json:"webhook,omitempty"`
	// Dashboard is the address of a run's page, all but the run's id at its end. It may be empty.
	Dashboard string `json:"dashboard,omitempty"`
}

// Submission is the input of Submit.
type Submission struct {
	TickInput
	// Due is when the tick should have started, and Now when it did. With Token,
	// Now makes a run id that a retry would make again.
	Due   time.Time `json:"due"`
	Now   time.Time `json:"now"`
	Token string    `json:"token"`
}
