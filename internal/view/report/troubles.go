package report

import (
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// A Trouble lists this many of its trials.
const mostTroubledTrials = 50

// Trouble is the trials that diverged or failed of one cause.
type Trouble struct {
	// Cause is that of the first trial, with its traceback on lines of its own.
	Status, Cause string
	// Count is exact, while Trials has only the first few.
	Count  int
	Trials []TroubledTrial
}

// TroubledTrial is a trial that diverged or failed.
type TroubledTrial struct {
	// Dataset is "" in a sweep without data. Config is the configuration's name.
	ID, Dataset, Config string
	Seed                int64
}

// troubleLog gathers the trials whose errors are the same to the letter. Finding
// out which errors are alike takes longer, and waits until someone asks.
type troubleLog struct {
	entries []*troubleEntry // in the order first seen
	index   map[troubleKey]*troubleEntry
}

type troubleKey struct{ status, cause string }

type troubleEntry struct {
	troubleKey
	count  int
	trials []loggedTrial
}

type loggedTrial struct {
	id     string
	config *Config
	seed   int64
}

// add takes a row of the trials table, and ignores one that neither diverged nor failed.
func (l *troubleLog) add(c *Config, row table.Record) {
	key := troubleKey{status: row.Text("status"), cause: row.Text("error")}
	if key.status != string(trial.Diverged) && key.status != string(trial.Failed) {
		return
	}
	if l.index == nil {
		l.index = map[troubleKey]*troubleEntry{}
	}
	entry := l.index[key]
	if entry == nil {
		entry = &troubleEntry{troubleKey: troubleKey{strings.Clone(key.status), strings.Clone(key.cause)}}
		l.index[entry.troubleKey] = entry
		l.entries = append(l.entries, entry)
	}
	entry.count++
	if len(entry.trials) < mostTroubledTrials {
		seed, _ := row.Cell("seed").(int64)
		entry.trials = append(entry.trials, loggedTrial{id: strings.Clone(row.Text("trial_id")), config: c, seed: seed})
	}
}

// Troubles returns the diverged and failed trials by cause, the largest group first.
func (r *Report) Troubles() (troubles []Trouble) {
	places := map[troubleKey]int{}
	for _, entry := range r.troubles.entries {
		// Without a data set's name, one cause makes one group on all of them.
		kind := troubleKey{entry.status, protocol.NoteKind(protocol.FailureNote("", entry.cause))}
		place, seen := places[kind]
		if !seen {
			place = len(troubles)
			places[kind] = place
			troubles = append(troubles, Trouble{Status: entry.status, Cause: protocol.UnfoldLog(entry.cause)})
		}
		troubles[place].include(entry)
	}
	slices.SortStableFunc(troubles, func(a, b Trouble) int { return b.Count - a.Count })
	return troubles
}

func (t *Trouble) include(entry *troubleEntry) {
	t.Count += entry.count
	for _, logged := range entry.trials {
		if len(t.Trials) == mostTroubledTrials {
			return
		}
		c := logged.config
		t.Trials = append(t.Trials, TroubledTrial{ID: logged.id, Dataset: c.Section.shownName(), Config: c.Describe(), Seed: logged.seed})
	}
}
