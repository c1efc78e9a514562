//go:build unix && !linux

package process

import "syscall"

// signalStrays finds none, since only Linux shows other processes' variables.
func signalStrays(string, int, syscall.Signal) bool { return false }
