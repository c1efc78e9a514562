package kernel

const vectorName = "neon"

// Go runs on no arm64 processor without NEON.
func hasVectors() bool { return true }
