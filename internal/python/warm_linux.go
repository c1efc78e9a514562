package python

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/pcsweep/pcsweep/internal/process"
)

// request and reply are lines of JSON on a trial's own socket.
type request struct {
	Args   []string          `json:"args"`
	Folder string            `json:"folder"`
	Env    map[string]string `json:"env"`
}

type reply struct {
	Pid    int                `json:"pid"`
	Status syscall.WaitStatus `json:"status"`
	Cold   string             `json:"cold"`
}

// The interpreter's options that hold in a fork as they do in its parent.
var inheritedOptions = []string{"-u", "-O", "-OO", "-B", "-s"}

// Fork starts a trial from the parent of its family, which it starts if need be.
// Both its own error and the group's may be ErrRunCold.
func Fork(ctx context.Context, t Trial) (*process.Group, error) {
	script := 1
	for script < len(t.Args) && slices.Contains(inheritedOptions, t.Args[script]) {
		script++
	}
	if !isScriptOrModule(t.Args[script:]) {
		return nil, Cold("the command does not name a .py file or a module right after the interpreter")
	}
	if _, safe := variables(t.Env(t.Folder))["PYTHONSAFEPATH"]; safe {
		return nil, Cold("PYTHONSAFEPATH is set")
	}
	family := t.Args[:script+1]
	if t.Args[script] == "-m" {
		family = t.Args[:script+2]
	}
	p := parents.acquire(t.Family + strings.ReplaceAll(strings.Join(family, "\x00"), t.Folder, ""))
	group, err := p.fork(ctx, t, script)
	if err != nil {
		parents.release(p)
		return nil, err
	}
	go func() {
		<-group.Done
		parents.release(p)
	}()
	return group, nil
}

func isScriptOrModule(args []string) bool {
	return len(args) > 0 && filepath.Ext(args[0]) == ".py" || len(args) > 1 && args[0] == "-m"
}

func variables(env []string) map[string]string {
	byName := map[string]string{}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		byName[name] = value
	}
	return byName
}

func (p *parent) fork(ctx context.Context, t Trial, script int) (*process.Group, error) {
	p.starting.Do(func() {
		if err := p.start(t, script); err != nil {
			_ = p.giveUp(err) // which refusal returns
		}
	})
	p.tellNotes(t.Explain)
	if err := p.refusal(); err != nil {
		return nil, err
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	replies := json.NewDecoder(ours)
	launch := func(output *os.File, mark string) (int, error) {
		defer context.AfterFunc(ctx, func() { _ = ours.Close() })()
		_, _, err := p.socket.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(theirs.Fd()), int(output.Fd())), nil)
		_ = theirs.Close()
		if err != nil {
			return 0, p.giveUp(errParentEnded)
		}
		// If this fails, so does the reading.
		_ = json.NewEncoder(ours).Encode(request{t.Args[script:], t.Folder, variables(append(t.Env(t.Folder), mark))})
		first, err := p.read(ctx, replies)
		if err == nil && first.Pid == 0 {
			err = Cold("a forked trial was killed before it began")
		}
		return first.Pid, err
	}
	wait := func() error {
		defer ours.Close()
		defer context.AfterFunc(p.alive, func() { _ = ours.Close() })()
		last, err := p.read(context.WithoutCancel(ctx), replies)
		p.tellNotes(t.Explain)
		if err != nil {
			return err
		}
		return exitError(last.Status)
	}
	group, err := process.Adopt(launch, wait, t.Output, t.Folder)
	if err != nil {
		_ = ours.Close()
		_ = theirs.Close()
	}
	return group, err
}

var errParentEnded = Cold("the process that they are forked from has ended, as it does on a Python before 3.9")

func (p *parent) read(ctx context.Context, replies *json.Decoder) (r reply, err error) {
	err = replies.Decode(&r)
	switch {
	case err != nil && ctx.Err() != nil:
		return r, ctx.Err()
	case err != nil:
		return r, p.giveUp(errParentEnded)
	case r.Cold != "":
		return r, p.giveUp(Cold(r.Cold))
	}
	return r, nil
}

// exitError has the words of an *exec.ExitError.
func exitError(status syscall.WaitStatus) error {
	switch {
	case status.Signaled():
		return fmt.Errorf("signal: %v", status.Signal())
	case status.ExitStatus() != 0:
		return fmt.Errorf("exit status %d", status.ExitStatus())
	}
	return nil
}
