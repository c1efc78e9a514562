// Package starter is pcsweep's command line.
package starter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	sdk "go.temporal.io/sdk/worker"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/memory"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/starter/internal/console"
	"github.com/pcsweep/pcsweep/worker"
)

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// Main runs the process's command line and returns its exit code. The first
// interrupt ends a command in good order, and a second ends it at once.
func Main() int {
	interrupts := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		interrupts = append(interrupts, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), interrupts...)
	defer stop()
	context.AfterFunc(ctx, stop)
	memory.Pace()
	sdk.SetBinaryChecksum(protocol.Version()) // or else a worker starts by hashing the whole binary
	return Run(ctx, os.Args[1:], os.Stdout, os.Stderr)
}

// Run runs one command and returns its exit code. Cancelling the context
// interrupts it.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{out: stdout, console: console.New(stderr)}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean the process's
	root.SetOut(stdout)
	root.SetErr(stderr)
	a.addCompletions(root) // its scripts go where the output does by now
	cmd, err := root.ExecuteContextC(ctx)
	a.console.Clear()
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	if cmd == root {
		err = rootError(root, args, err)
	}
	a.console.Printf("%s", protocol.UnfoldLog(err.Error()))
	if advice := a.advice(err); advice != "" {
		a.console.Printf("  %s", advice)
	}
	if !a.started {
		a.console.Printf("Try `%s --help`.", cmd.CommandPath())
	}
	if !a.started || isUsersToMend(err) {
		return exitUsage
	}
	return exitFailed
}

// app is what all commands share.
type app struct {
	settings
	out     io.Writer
	console *console.Console
	// metrics is set for a worker that serves them.
	metrics *worker.Metrics
	// started is set once the arguments have been accepted.
	started bool
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "pcsweep",
		Short: "Sweep your own code, or networks that start from principal components",
		Long: `pcsweep trains every combination of a sweep file's data sets, seeds and
parameters, never computes a trial twice, and answers with intervals.

Exit codes: 0 done, 1 a trial or a service failed, 2 bad usage, sweep file or
data, 130 interrupted.`,
		Example:       "  pcsweep run examples/quickstart.yaml\n  pcsweep run --data my.csv --label species",
		Version:       protocol.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := errors.Join(requireFlags(cmd), cmd.ValidateFlagGroups(), a.resolve()); err != nil {
				return err
			}
			a.started = true
			return nil
		},
	}
	root.SetFlagErrorFunc(flagError)
	a.bind(root.PersistentFlags())
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Run:", a.runCommand(), a.planCommand(), a.dataCommand(), a.scheduleCommand(), a.importCommand())
	group("Watch and steer:", a.uiCommand(), a.listCommand(), a.statusCommand(), a.pauseCommand(), a.resumeCommand(), a.cancelCommand(), a.logsCommand(), a.rerunCommand())
	group("Use the results:", a.resultsCommand(), a.bestCommand(), a.getCommand(), a.compareCommand(), a.reportCommand(), a.bundleCommand())
	group("Use the models:", a.refitCommand(), a.predictCommand(), a.explainCommand(), a.exportCommand())
	group("Serve and tidy:", a.upCommand(), a.workerCommand(), a.workersCommand(), a.doctorCommand(), a.storeCommand(), a.removeCommand())
	root.AddCommand(a.schemaCommand(), installCommand(), a.versionCommand(), parametersTopic())
	return root
}

// usageError is a fault in what the user asked for.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func isUsersToMend(err error) bool {
	_, usage := errors.AsType[usageError](err)
	_, file := errors.AsType[*sweep.Error](err)
	_, data := errors.AsType[*dataset.Error](err)
	return usage || file || data || errors.Is(err, repo.ErrUnknown)
}

func (a *app) printJSON(value any) error {
	a.console.Clear()
	return json.NewEncoder(a.out).Encode(value)
}

// oneName accepts the name of a sweep.
func oneName(_ *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return errors.New("name one sweep; `pcsweep list` shows them")
	case len(args) > 1:
		return fmt.Errorf("name one sweep; leave out %q, or put its flag before it", args[1])
	}
	return nil
}
