package sweep

import (
	"cmp"
	"slices"
	"strings"
)

// Describe names a configuration by its method and its other parameters that vary on one data set (see On).
func (s *Spec) Describe(c Config, except ...string) string {
	var parts []string
	for _, axis := range s.Axes {
		value, applies := c[axis.Name]
		if applies && axis.Name != MethodParam && !slices.Contains(except, axis.Name) && s.Varies(axis) {
			parts = append(parts, axis.Name+" "+value)
		}
	}
	params := strings.Join(parts, ", ")
	method := c[MethodParam]
	switch {
	case method == "":
		return cmp.Or(params, "the only configuration")
	case params == "":
		return method
	}
	return method + " (" + params + ")"
}
