package sweep

import (
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/scheduler/search"
)

// The stopping rules that other code must know by name.
const (
	Halving = "halving"
	PBT     = "pbt"
	asha    = "asha"
	median  = "median"
)

// stoppingRule is all that a sweep knows of one value of `stopping.algorithm`.
type stoppingRule struct {
	name string
	// live returns the rule that judges running trials. It is nil for one that trains in stages, which the scheduler carries out.
	live func(*Stopping) search.Rule
	// minEpochs is the default for trials of some length, which is 0 if unknown.
	minEpochs func(full int) int
	// factor is the default, and usesFactor is set if the rule has any use for it.
	factor     int
	usesFactor bool
	// about describes the rule with its settings.
	about func(*Stopping) string
}

// ruleTable needs one more entry for a new live rule.
var ruleTable = []stoppingRule{
	{
		name:       asha,
		live:       func(s *Stopping) search.Rule { return search.ASHA{First: s.MinEpochs, Factor: s.Factor} },
		minEpochs:  aTwentieth,
		factor:     3,
		usesFactor: true,
		about:      byFactor,
	},
	{
		name:      median,
		live:      func(s *Stopping) search.Rule { return search.Median{First: s.MinEpochs} },
		minEpochs: aTwentieth,
		factor:    3, // stored searches have it, and are continued only by one with the same settings
		about:     func(s *Stopping) string { return fmt.Sprintf("the median rule from epoch %d", s.MinEpochs) },
	},
	{
		name:       PBT,
		minEpochs:  func(full int) int { return max(1, full/10) },
		factor:     4,
		usesFactor: true,
		about:      func(s *Stopping) string { return "pbt every " + phrase.Count(s.MinEpochs, "epoch") },
	},
	{
		name:       Halving,
		minEpochs:  func(int) int { return 10 },
		factor:     3,
		usesFactor: true,
		about:      byFactor,
	},
}

func aTwentieth(full int) int { return max(1, full/20) }

func byFactor(s *Stopping) string {
	return fmt.Sprintf("%s by %d from epoch %d", s.Algorithm, s.Factor, s.MinEpochs)
}

// stoppingRules has the names of all rules, and liveRules those of the live ones.
var stoppingRules, liveRules = ruleNames()

func ruleNames() (all, live []string) {
	for _, rule := range ruleTable {
		all = append(all, rule.name)
		if rule.live != nil {
			live = append(live, rule.name)
		}
	}
	return all, live
}

// rule takes one of a later release for a rule in stages, since a reader must still describe it. No worker runs it.
func (s *Stopping) rule() stoppingRule {
	i := slices.Index(stoppingRules, s.Algorithm)
	if i < 0 {
		return stoppingRule{name: s.Algorithm, about: byFactor}
	}
	return ruleTable[i]
}
