package protocol

// Counts counts trials. A finished one is computed, reused or failed, and
// Diverged counts some of the first two again.
type Counts struct {
	Total    int `json:"total"`
	Computed int `json:"computed"`
	Reused   int `json:"reused"`
	Diverged int `json:"diverged"`
	Failed   int `json:"failed"`
}

// Finished is the number of trials that have a result or have failed.
func (c *Counts) Finished() int { return c.Computed + c.Reused + c.Failed }

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Total += other.Total
	c.Computed += other.Computed
	c.Reused += other.Reused
	c.Diverged += other.Diverged
	c.Failed += other.Failed
}

// Reuse counts the computed trials as reused, for a data set that has those of an earlier one.
func (c *Counts) Reuse() {
	c.Reused += c.Computed
	c.Computed = 0
}

// Progress is how far some trials have come. The progress of the parts adds up
// to that of the whole.
type Progress struct {
	// Trials has as its Total the trials that have been planned.
	Trials Counts `json:"trials"`
	// Spared is how many fewer trials are planned than the sweep file allows.
	Spared int `json:"spared,omitempty"`
	// SharedEpochs counts those that trials have taken over from others.
	SharedEpochs int `json:"shared_epochs,omitempty"`
	// Slots is how many packs the pool takes at once, where a search in rounds has it to itself.
	Slots int `json:"slots,omitempty"`
	// Work is the estimated seconds of one core that were planned, and Done
	// those that are behind.
	Work float64 `json:"work"`
	Done float64 `json:"done"`
	// Spent is the seconds of a slot that Done really took.
	Spent    float64  `json:"spent,omitempty"`
	Failures Failures `json:"failures,omitzero"`
	Notes    []string `json:"notes,omitempty"`
}

// Add adds other to p.
func (p *Progress) Add(other Progress) {
	p.Trials.Add(other.Trials)
	p.Spared += other.Spared
	p.SharedEpochs += other.SharedEpochs
	p.Slots = max(p.Slots, other.Slots)
	p.Work += other.Work
	p.Done += other.Done
	p.Spent += other.Spent
	p.Failures.Add(other.Failures)
	p.Notes = AddNotes(p.Notes, other.Notes...)
}

// Snapshot answers the progress query.
type Snapshot struct {
	Run    string `json:"run"`
	Status Status `json:"status"`
	Phase  string `json:"phase"`
	Pool   string `json:"pool"`
	// Trials has as its Total all the sweep's trials.
	Trials Counts `json:"trials"`
	// Explained counts the trials that are to be explained, in the data sets planned so far.
	Explained Counts `json:"explained,omitzero"`
	// SecondsLeft is absent until some work has been timed.
	SecondsLeft *float64 `json:"seconds_left,omitempty"`
	Metric      string   `json:"metric"`
	Leaders     []Leader `json:"leaders,omitempty"`
	Failures    Failures `json:"failures,omitzero"`
	Notes       []string `json:"notes,omitempty"`
}
