package protocol

import (
	"fmt"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
)

// MostLeaders is the number of data sets whose leaders travel through Temporal.
const MostLeaders = 10

// Leader is the configuration that ranks first on a data set.
type Leader struct {
	// Dataset is "" in a sweep that has no data.
	Dataset string `json:"dataset"`
	// Problem names the setting of the data on which it leads, where the data set has several.
	Problem string `json:"problem,omitempty"`
	// Method is the study's name where that has no methods.
	Method string  `json:"method"`
	Mean   float64 `json:"mean"`
	Trials int     `json:"trials"`

	ConfigID      string `json:"config_id,omitempty"`
	Configuration string `json:"configuration,omitempty"`
	// Interval has the mean's 95% limits. One seed gives none.
	Interval []float64 `json:"interval,omitempty"`
	// Ties counts the configurations that the seeds cannot tell from the leader, and Tied names the first few.
	Ties int      `json:"ties,omitempty"`
	Tied []string `json:"tied,omitempty"`
	// Behind says why a configuration with a better mean does not lead, if there is one.
	Behind string `json:"behind,omitempty"`
}

// Ranking says who leads a data set so far. Its Leader is nil if no configuration does.
type Ranking struct {
	Leader *Leader `json:"leader,omitempty"`
}

// Describe puts a leader into words.
func (l Leader) Describe(metric string) string {
	name := l.Configuration
	if name == "" { // from a worker of the first release
		name = l.Method
	}
	text := fmt.Sprintf("%s leads, with a mean %s of %.4g (n = %d).", name, metric, l.Mean, l.Trials)
	if where := l.Where(); where != "" {
		text = where + ": " + text
	}
	return text + l.Reservations()
}

// Where names the data set and the problem, as far as the leader has them.
func (l Leader) Where() string {
	switch {
	case l.Problem == "":
		return l.Dataset
	case l.Dataset == "":
		return "At " + l.Problem
	}
	return l.Dataset + " at " + l.Problem
}

// Reservations tells of the leader's ties, and of a better mean that ranks behind. It is empty or starts with a space.
func (l Leader) Reservations() (text string) {
	if l.Ties > 0 {
		text = " It is tied with " + strings.Join(l.Tied, "; ")
		if more := l.Ties - len(l.Tied); more > 0 {
			text += " and " + phrase.Count(more, "more configuration")
		}
		text += "."
	}
	if l.Behind != "" {
		text += " " + l.Behind
	}
	return text
}
