// Package version says which build this is.
package version

import "runtime/debug"

// String returns the module's version, which Go derives from the tag or commit
// that was built, or "(devel)".
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
