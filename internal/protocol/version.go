package protocol

import "runtime/debug"

// Version returns the module's version, which Go derives from the tag or commit
// that was built, or "(devel)".
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
