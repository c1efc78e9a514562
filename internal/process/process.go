// Package process runs a program so that none of its children outlives it, or this process.
package process

import (
	"io"
	"os"
	"os/exec"
	"time"
)

// Group is a running program with all that it has started.
type Group struct {
	// Done is closed once the program has ended, the rest of the group has been
	// killed, and their output has been copied. Err is then what Wait returned.
	Done <-chan struct{}
	Err  error

	members *members
}

// Start starts a program with both its streams going to output. If this process
// dies, the group is killed and, on Unix, the folder scratch is removed.
func Start(cmd *exec.Cmd, output io.Writer, scratch string) (*Group, error) {
	return begin(output, cmd.Wait, func(pipe *os.File) (*members, error) {
		cmd.Stdout = pipe
		cmd.Stderr = pipe
		return start(cmd, scratch)
	})
}

func begin(output io.Writer, wait func() error, launch func(pipe *os.File) (*members, error)) (*Group, error) {
	// With a pipe of its own making, Wait would also wait for the children that hold it.
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	m, err := launch(w)
	if err != nil {
		_ = r.Close()
		return nil, err
	}
	done := make(chan struct{})
	copied := make(chan struct{})
	g := &Group{Done: done, members: m}
	go func() {
		defer close(copied)
		_, _ = io.Copy(output, r) // which ends in an error if the pipe is closed below
	}()
	go func() {
		defer close(done)
		defer r.Close()
		g.Err = wait()
		m.kill()
		select {
		case <-copied:
		case <-time.After(2 * time.Second): // a daemon has left the group
		}
		m.release()
	}()
	return g, nil
}

// Stop asks the group to end, kills it if it has not after a grace, and waits for Done.
func (g *Group) Stop(grace time.Duration) {
	select {
	case <-g.Done:
		return
	default:
		g.members.terminate()
	}
	select {
	case <-g.Done:
	case <-time.After(grace):
		g.members.kill()
		<-g.Done
	}
}
