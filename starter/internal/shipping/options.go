package shipping

import (
	"maps"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/python"
)

// readOptions learns from the shipped Python files how the program takes its parameters.
func (f *finder) readOptions() {
	c := f.spec.Command
	var all strings.Builder
	for _, path := range slices.Sorted(maps.Keys(f.sources)) {
		all.WriteString(f.sources[path] + "\n")
	}
	source := all.String()
	c.Negations = map[string]string{}
	for _, a := range f.spec.Axes {
		if flag := python.Negation(source, a.Name); flag != "" && c.Style != "" {
			c.Negations[a.Name] = flag
		}
	}
	mayReadFile := source == "" || c.LocalHash != "" || strings.Contains(source, "PCSWEEP_PARAMS") || slices.Contains(python.Imports(source), "pcsweep")
	if names := f.spec.Unpassed(); names != nil && !mayReadFile {
		f.note(`WARNING: no argument passes %s to the program; add "{args}" to the command`, phrase.Some(names))
	}
}
