package study

// Host is what a worker gives the programs that it runs.
type Host struct {
	// Own is set if the worker serves only the user who started it. Programs then keep
	// that user's environment, where otherwise they get only harmless variables and those of Pass.
	Own  bool
	Pass []string
	// CPUs is the number of cores that a program may use, and GPUs has its devices, if any.
	CPUs int
	GPUs []GPU
	// Waiting, if set, is told why a program may be stuck, and "" once it is not.
	Waiting func(string)
	// Reported, if set, is told a running trial's epoch, with its score if that is finite.
	Reported func(trial string, epoch int, score *float64)
	// Note, if set, is told what the user should know.
	Note func(string)
}

// GPU is one of the devices that the worker sees.
type GPU struct {
	Ordinal int
	Name    string
}
