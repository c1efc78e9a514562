package protocol

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
)

// Failures sums up some trials' failures. Unlike Counts, it covers the rungs of a search.
type Failures struct {
	Count int `json:"count,omitempty"`
	// Groups has the first few causes.
	Groups []FailureGroup `json:"groups,omitempty"`
	// Others is set if any trial has ended without failing.
	Others bool `json:"others,omitempty"`
}

// FailureGroup is some trials that have failed alike.
type FailureGroup struct {
	Count int `json:"count"`
	// Trials has the lowest few of their ids, and Cause is that of the first.
	Trials []string `json:"trials"`
	Cause  string   `json:"cause"`
	// Kind is the same for causes that differ only in their values.
	Kind uint32 `json:"kind"`
}

// These keep payloads small.
const mostGroups, mostNamedTrials = 5, 3

// Failure returns the Failures of one failed trial.
func Failure(trial, cause string) Failures {
	group := FailureGroup{Count: 1, Trials: []string{trial}, Cause: shorten(cause), Kind: crc32.ChecksumIEEE([]byte(failureKind(cause)))}
	return Failures{Count: 1, Groups: []FailureGroup{group}}
}

// Add adds other to f.
func (f *Failures) Add(other Failures) {
	f.Count += other.Count
	f.Others = f.Others || other.Others
	for _, group := range other.Groups {
		groups := slices.Clone(f.Groups) // a copy of f shares them
		i := slices.IndexFunc(groups, func(g FailureGroup) bool { return g.Kind == group.Kind })
		if i >= 0 {
			groups[i].add(group)
		} else if len(groups) < mostGroups {
			groups = append(groups, group)
		}
		f.Groups = groups
	}
}

func (g *FailureGroup) add(other FailureGroup) {
	g.Count += other.Count
	if other.Trials[0] < g.Trials[0] {
		g.Cause = other.Cause
	}
	trials := slices.Concat(g.Trials, other.Trials)
	slices.Sort(trials)
	trials = slices.Compact(trials)
	g.Trials = trials[:min(len(trials), mostNamedTrials)]
}

// AllAlike reports whether every trial so far has failed, and of one cause.
func (f *Failures) AllAlike() bool { return len(f.Groups) == 1 && !f.Others }

// Lines has a line for each group, and one for any trials that are in none.
func (f *Failures) Lines() (lines []string) {
	left := f.Count
	for _, group := range f.Groups {
		lines = append(lines, group.String())
		left -= group.Count
	}
	if left > 0 {
		lines = append(lines, fmt.Sprintf("%d more failed of other causes.", left))
	}
	return lines
}

// String names the trials, by beginnings of their ids that commands accept, and gives their cause.
func (g FailureGroup) String() string {
	var ids []string
	for _, id := range g.Trials {
		ids = append(ids, fmt.Sprintf("%.12s", id))
	}
	named := strings.Join(ids, ", ")
	if more := g.Count - len(ids); more > 0 {
		named += fmt.Sprintf(" and %d more", more)
	}
	if g.Count == 1 {
		return fmt.Sprintf("Trial %s failed: %s", named, g.Cause)
	}
	return fmt.Sprintf("Trials %s failed: %s", named, g.Cause)
}

// Scouts is the number of a data set's first packs that are spread across its grid. If they all fail alike, so would the rest.
const Scouts = 12

// values matches quoted text, and any word with a digit or a slash: a number, an address, an id or a path.
var values = regexp.MustCompile(`'[^']*'|"[^"]*"|[^\s'"]*[\d/][^\s'"]*`)

// failureKind is a cause without what differs from trial to trial: values, and all but a log's last line.
func failureKind(cause string) string {
	cause, log, _ := strings.Cut(cause, LogEnds)
	lines := strings.Split(log, LineBreak)
	return values.ReplaceAllString(cause+" "+lines[len(lines)-1], "#")
}
