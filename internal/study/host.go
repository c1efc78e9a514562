package study

// Host is what a worker gives the programs that it runs.
type Host struct {
	// Own is set if the worker serves only the user who started it. Programs then keep
	// that user's environment, where otherwise they get only harmless variables and those of Pass.
	Own  bool
	Pass []string
	// GPU is the device that a pack has to itself, or nil.
	GPU *GPU
}

// GPU is one of the devices that the worker sees.
type GPU struct {
	Ordinal int
	Name    string
}
