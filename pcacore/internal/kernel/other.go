//go:build !amd64

package kernel

func vectorFamilies() []Family { return nil }
