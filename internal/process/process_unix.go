//go:build unix

package process

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"syscall"
)

// The guard's input ends when this process does, however it dies. The kernel's
// own signal on a parent's death reaches no grandchild, and only Linux has it.
const guardScript = `read -r group || exit; read -r _; kill -s KILL -- "-$group"; sleep 1; rm -rf -- "$1"`

type members struct {
	group   int
	release func()
}

func start(cmd *exec.Cmd, scratch string) (*members, error) {
	guard := exec.CommandContext(context.Background(), "/bin/sh", "-c", guardScript, "pcsweep-guard", scratch)
	guard.Env, guard.SysProcAttr = []string{"PATH=/usr/bin:/bin"}, &syscall.SysProcAttr{Setsid: true}
	lifeline, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	m := &members{release: func() {}}
	// Only a container has no shell, and there all ends with the worker.
	if err := guard.Start(); err == nil {
		m.release = func() { _, _ = guard.Process.Kill(), guard.Wait() }
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// A session of its own also keeps it from the terminal, whose Ctrl-C would look like a failure.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		m.release()
		return nil, err
	}
	m.group = cmd.Process.Pid
	_, _ = fmt.Fprintln(lifeline, m.group) // which fails if there is no guard
	return m, nil
}

// Signals fail only where the group has already ended.
func (m *members) terminate() { _ = syscall.Kill(-m.group, syscall.SIGTERM) }

func (m *members) kill() { _ = syscall.Kill(-m.group, syscall.SIGKILL) }
