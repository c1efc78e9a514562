package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/process"
	"github.com/pcsweep/pcsweep/internal/python"
	"github.com/pcsweep/pcsweep/internal/study/command/metrics"
)

// arguments returns the program's, with the path of the program itself if that is shipped.
func (t *attempt) arguments() []string {
	c := t.spec.Command
	if c.Function != "" {
		return []string{c.Args[0], t.caller(), c.Function, t.spec.Metric}
	}
	args := t.spec.Arguments(t.Params, t.Seed, t.data)
	if shipped, is := c.Named[args[0]]; is && !filepath.IsAbs(args[0]) {
		args[0] = filepath.Join(t.work(), shipped.Path)
	}
	return args
}

func (t *attempt) command(ctx context.Context) *exec.Cmd {
	args := t.arguments()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = t.work()
	cmd.Env = t.environment(t.folders)
	return cmd
}

// matching calls run with a writer for the program's output, whose metrics go to $PCSWEEP_METRICS.
func (t *attempt) matching(output io.Writer, run func(io.Writer) error) error {
	if t.spec.Command.Metrics.Stdout == nil {
		return run(output)
	}
	file, err := os.OpenFile(t.metricsFile(), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return hostFault{err}
	}
	matcher := metrics.NewMatcher(t.spec.Command.Metrics.Stdout, file)
	fault := run(io.MultiWriter(output, matcher))
	if err := errors.Join(matcher.Close(), file.Close()); err != nil {
		return hostFault{err}
	}
	return fault
}

// execute returns how the program ended, once all its processes have.
func (t *attempt) execute(ctx context.Context) error {
	return t.matching(&t.log, func(output io.Writer) error {
		group, err := t.start(ctx, output)
		switch {
		case errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.ENOMEM) || errors.Is(err, syscall.EMFILE):
			return hostFault{err}
		case err != nil:
			return t.cannotStart(err)
		}
		defer group.Stop(grace)
		t.began = time.Now()
		return t.attend(ctx, group)
	})
}

// cannotStart says why the program did not start, and what to do.
func (t *attempt) cannotStart(err error) error {
	program := t.spec.Arguments(t.Params, t.Seed, t.data)[0]
	_, shipped := t.spec.Command.Named[program]
	advice := "it must be an executable file, on the worker's PATH or beside the sweep file"
	switch {
	case errors.Is(err, fs.ErrPermission):
		advice = "make it executable with `chmod +x`, or put its interpreter first, as in [python3, train.py]"
	case errors.Is(err, syscall.ENOEXEC):
		advice = "give it a first line such as #!/bin/sh, or put its interpreter first, as in [sh, train.sh]"
	case errors.Is(err, fs.ErrNotExist) && shipped:
		advice = "the file is there, so check the interpreter that its #! line names, and that its lines do not end in CRLF"
	}
	return fmt.Errorf("cannot start %q: %w; %s", program, cmp.Or(errors.Unwrap(err), err), advice)
}

func (t *attempt) start(ctx context.Context, output io.Writer) (*process.Group, error) {
	if group := t.startWarm(ctx, output); group != nil {
		return group, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// A file that was just written is busy while another slot's fork holds it open.
	for began := time.Now(); ; time.Sleep(lookEvery) {
		group, err := process.Start(t.command(context.WithoutCancel(ctx)), output, string(t.folders))
		if !errors.Is(err, syscall.ETXTBSY) || time.Since(began) > patience {
			return group, err
		}
	}
}

// startWarm returns nil unless it has forked the program from a Python that has its libraries loaded.
func (t *attempt) startWarm(ctx context.Context, output io.Writer) *process.Group {
	args := t.arguments()
	if t.cold || !python.IsInterpreter(args[0]) {
		return nil
	}
	if t.spec.Command.VariesEnv() {
		t.note(python.Cold("`env` differs from trial to trial").Error())
		return nil
	}
	group, err := python.Fork(ctx, python.Trial{
		Family:  fmt.Sprint(t.repo.Run.Keys(), t.host.CPUs, t.host.GPUs),
		Args:    args,
		Folder:  string(t.folders),
		Env:     func(folder string) []string { return t.environment(folders(folder)) },
		Output:  output,
		Explain: t.note,
	})
	if errors.Is(err, python.ErrRunCold) {
		t.note(err.Error())
	}
	return group // a cold start will meet any other error, and name it
}

// recordSetUp notes what the trial ran with, in columns that the program has not taken.
func (t *attempt) recordSetUp(ctx context.Context) {
	c := t.spec.Command
	setUp := map[string]string{"git_commit": c.Commit}
	if program := t.arguments()[0]; python.IsInterpreter(program) {
		found, err := cache.Get(t.repo.Cache, fmt.Sprint("python ", t.repo.Run.Keys(), program), func() (*python.SetUp, int, error) {
			found, err := python.Inspect(ctx, program, t.environment(t.folders), c.Imports)
			return found, 1 << 10, err
		})
		if err == nil { // a result is not lost for want of this
			setUp["interpreter"] = found.Interpreter
			setUp["libraries"] = strings.Join(found.Libraries, " ")
		}
	}
	for column, text := range setUp {
		if text != "" {
			t.result.Texts[column] = cmp.Or(t.result.Texts[column], text)
		}
	}
}
