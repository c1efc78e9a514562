package mlp

import (
	"maps"
	"slices"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Plateau is the rule that may end a freeze early.
const Plateau = "plateau"

// PathOf divides a configuration's epochs into the frozen ones and the rest.
func PathOf(c sweep.Config) study.Path {
	epochs := c.Int(Epochs)
	deciding := maps.Clone(c)
	delete(deciding, Shift) // which only scores
	if !scheduleFollowsEpochs(c) {
		delete(deciding, Epochs)
	}
	if c[FreezeRule] == Plateau { // then nobody knows beforehand where the freeze ends
		return study.Path{{Name: nameOf(deciding), Epochs: epochs}}
	}

	for _, name := range []string{Freeze, FreezeRule, ResetAdam} {
		delete(deciding, name)
	}
	// With patience, pca-nn may stop where pcsinit waits for the end of its freeze.
	if TraitsOf(c[Method]).Fixed && c.Int(Patience) == 0 {
		deciding[Method] = plainMethod
	}
	frozen := FrozenEpochs(c)
	return study.Path{{Name: nameOf(deciding), Epochs: frozen}, {Name: "reset " + c[ResetAdam], Epochs: epochs - frozen}}
}

// scheduleFollowsEpochs reports whether a change of the trial's length would change its learning rates.
func scheduleFollowsEpochs(c sweep.Config) bool {
	return c[Schedule] != "" && c[Schedule] != defaults[Schedule] && c[ScheduleEpochs] == ""
}

// FrozenEpochs is the most epochs for which a configuration's first layer is frozen.
func FrozenEpochs(c sweep.Config) int {
	if TraitsOf(c[Method]).Fixed {
		return c.Int(Epochs)
	}
	return min(c.Int(Freeze), c.Int(Epochs))
}

func nameOf(c sweep.Config) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(c)) {
		parts = append(parts, name, c[name])
	}
	return sweep.Digest(parts...)
}
