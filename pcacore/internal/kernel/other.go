//go:build !amd64 && !arm64

package kernel

func vectorFamilies() []Family { return nil }
