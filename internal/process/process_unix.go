//go:build unix

package process

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
)

// The guard's input ends when this process does, however it dies. The kernel's
// own signal on a parent's death reaches no grandchild, and only Linux has it.
const guardScript = `read -r group || exit; read -r mark; read -r _
kill -s KILL -- "-$group"
for file in $(grep -lsF "$mark" /proc/[0-9]*/environ); do
	folder=${file%/environ}
	kill -s KILL "${folder#/proc/}"
done
sleep 1; rm -rf -- "$1"`

type members struct {
	group int
	// mark is a variable that only this program and its descendants have.
	mark    string
	release func()
}

// Forker has another process start a program, as the leader of a new session, and returns its id.
// The program's streams must go to output, and it must get the variable mark.
type Forker func(output *os.File, mark string) (id int, err error)

// Adopt is Start for a program that is no child of this process. wait returns once that has ended.
func Adopt(fork Forker, wait func() error, output io.Writer, scratch string) (*Group, error) {
	return begin(output, wait, func(pipe *os.File) (*members, error) {
		return guarded(scratch, func(mark string) (int, error) { return fork(pipe, mark) })
	})
}

func start(cmd *exec.Cmd, scratch string) (*members, error) {
	return guarded(scratch, func(mark string) (int, error) {
		// A session of its own also keeps it from the terminal, whose Ctrl-C would look like a failure.
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		cmd.Env = append(cmd.Environ(), mark)
		if err := cmd.Start(); err != nil {
			return 0, err
		}
		return cmd.Process.Pid, nil
	})
}

func guarded(scratch string, launch func(mark string) (id int, err error)) (*members, error) {
	guard := exec.CommandContext(context.Background(), "/bin/sh", "-c", guardScript, "pcsweep-guard", scratch)
	guard.Env = []string{"PATH=/usr/bin:/bin"}
	guard.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	m := &members{mark: "PCSWEEP_PROCESS=" + rand.Text(), release: func() {}}
	// Only a container has no shell, and there all ends with the worker.
	if err := guard.Start(); err == nil {
		m.release = func() { _, _ = guard.Process.Kill(), guard.Wait() }
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if m.group, err = launch(m.mark); err != nil {
		m.release()
		return nil, err
	}
	_, _ = fmt.Fprintf(lifeline, "%d\n%s\n", m.group, m.mark) // which fails if there is no guard
	return m, nil
}

// Signals fail only where the group has already ended.
func (m *members) terminate() {
	_ = syscall.Kill(-m.group, syscall.SIGTERM)
	signalStrays(m.mark, m.group, syscall.SIGTERM)
}

func (m *members) kill() {
	_ = syscall.Kill(-m.group, syscall.SIGKILL)
	const rounds = 10 // a stray may start another before it dies
	for range rounds {
		if !signalStrays(m.mark, m.group, syscall.SIGKILL) {
			return
		}
	}
}
