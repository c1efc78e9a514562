package process

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

// signalStrays signals the processes that have left the program's group, as with setsid.
// They are known by a variable that they have inherited. It reports whether there were any.
func signalStrays(mark string, group int, signal syscall.Signal) (found bool) {
	entries, _ := os.ReadDir("/proc") // without it, only the group is reached
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		environment, _ := os.ReadFile("/proc/" + entry.Name() + "/environ") // another account's cannot be read
		if !bytes.Contains(environment, []byte(mark+"\x00")) {
			continue
		}
		// The group has had the signal, and a second SIGTERM may cut a program's clean-up short.
		if own, _ := syscall.Getpgid(id); own != group {
			found = syscall.Kill(id, signal) == nil || found
		}
	}
	return found
}
