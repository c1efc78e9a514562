package kernel

const vectorName = "neon"

// Go runs on no arm64 processor without NEON.
func vectorFamilies() []Family { return []Family{vector} }
