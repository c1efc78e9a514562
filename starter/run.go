package starter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	commonpb "go.temporal.io/api/common/v1"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

type runOptions struct {
	sweepFlags
	capacity                       capacity
	json, recompute, fresh, detach bool
}

func (a *app) runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run FILE | run --data FILE",
		Short: "Run a sweep, and show its progress and summary",
		Long: `Run computes the trials of a sweep that the store does not have yet. FILE may
be -, for standard input.

With no Temporal address, it starts a server and its UI inside this process, or
attaches to the one that is running in this home. Ctrl-C stops a local run, and
the same command goes on from there. On a cluster or under up, Ctrl-C only detaches.

Exit codes: 0 done, 1 a trial or a service failed, 2 bad usage, sweep file or
data, 130 interrupted.`,
		Example: "  pcsweep run examples/quickstart.yaml\n  pcsweep run --data wine.csv --label quality --json\n  pcsweep run examples/quickstart.yaml --set seeds=3",
		RunE:    func(cmd *cobra.Command, args []string) error { return a.run(cmd.Context(), &o, args) },
	}
	o.bind(cmd)
	o.capacity.bind(cmd)
	cmd.Flags().BoolVar(&o.json, "json", false, "print one JSON object in place of the summary")
	cmd.Flags().BoolVar(&o.recompute, "recompute", false, "train and time every trial again, even if it is stored")
	cmd.Flags().BoolVar(&o.fresh, "fresh", false, "start a search anew, in place of going on with the last one; stored trials are still reused")
	cmd.Flags().BoolVar(&o.detach, "detach", false, "return once the sweep has started; needs up or a cluster")
	return cmd
}

// runState is a run as --json prints it.
type runState struct {
	Name   string          `json:"name"`
	Run    string          `json:"run"`
	Status protocol.Status `json:"status"`
	Report *string         `json:"report"`
	Trials protocol.Counts `json:"trials"`
	Error  string          `json:"error,omitempty"`

	Explained    protocol.Counts `json:"explained,omitzero"`
	SharedEpochs int             `json:"shared_epochs,omitempty"`
}

func stateOf(run protocol.Run, o protocol.Outcome) runState {
	s := runState{Name: run.Name, Run: run.ID, Status: o.Status, Trials: o.Trials, Error: o.Error, Explained: o.Explained, SharedEpochs: o.SharedEpochs}
	if o.Report != "" {
		s.Report = &o.Report
	}
	return s
}

func (a *app) run(ctx context.Context, o *runOptions, args []string) error {
	began := time.Now()
	sub, err := a.prepareRun(ctx, o, args)
	if err != nil {
		return err
	}
	c, err := a.connectOrHost(ctx, hosting{worker: a.workerOptions(sub.repo.Store, o.capacity), dashboard: &uiOptions{}})
	if err != nil {
		return err
	}
	defer a.leave(ctx, c)
	if o.capacity != (capacity{}) && c.worker == nil {
		a.console.Note("Other processes do the training, with their own --slots, --memory and --checkpoint-every.")
	}
	e, err := a.submit(ctx, c, sub)
	if err != nil {
		return err
	}
	s := stored{Run: sub.run, repo: sub.repo}
	if s.study, err = registry.Find(s.Spec.Study); err != nil {
		return err
	}
	a.console.Printf("Sweep %s: %s, run %s", s.Name, describeTrials(s.Spec), s.ID)
	a.showDashboard(ctx, c, s, o.detach)
	if link := c.link(e); link != "" {
		a.console.Printf("Temporal UI: %s", link)
	}

	outcome := protocol.Outcome{Status: protocol.Running, Trials: protocol.Counts{Total: s.Spec.Trials()}}
	if o.detach {
		a.console.Printf("Watch it with `pcsweep status %s --watch`.", phrase.ShellWord(s.Name))
	} else {
		outcome, err = a.attend(ctx, c, e, s)
	}
	if o.json {
		return errors.Join(err, a.printJSON(stateOf(s.Run.Run, outcome)))
	}
	if err == nil && !o.detach || errors.Is(err, errTrialsFailed) {
		err = errors.Join(a.printSummary(ctx, s), err)
		t := outcome.Trials
		a.console.Printf("\n%s in %s: %d computed, %d reused, %d diverged, %d failed.", phrase.Count(t.Total, "trial"),
			phrase.Duration(time.Since(began).Seconds()), t.Computed, t.Reused, t.Diverged, t.Failed)
		if outcome.SharedEpochs > 0 {
			a.console.Printf("Trials that start alike shared their training, which saved %s.", phrase.Count(outcome.SharedEpochs, "epoch"))
		}
		if s.Spec.Explain != nil {
			a.printExplained(outcome.Explained)
		}
		if outcome.Report != "" {
			a.console.Printf("Report: %s", outcome.Report)
		}
		if s.Spec.GoalGuessed {
			a.console.Printf("%s", s.Spec.GoalWarning())
		}
		a.console.Printf("More: pcsweep ui, or pcsweep results %s --table trials", phrase.ShellWord(s.Name))
	}
	return err
}

// describeTrials counts the trials, which for some searches is only a bound.
func describeTrials(spec *sweep.Spec) string {
	size := phrase.Count(spec.Trials()+len(spec.Datasets)*len(spec.FreshSeeds()), "trial")
	if mayTrainFewer(spec) {
		return "at most " + size
	}
	return size
}

func mayTrainFewer(spec *sweep.Spec) bool {
	s := spec.Search
	return s != nil && (s.MayEndEarly() || s.Race || s.Stopping.Live() && len(spec.Seeds) > 1)
}

// prepareRun does all that can refuse a sweep before a server is needed.
func (a *app) prepareRun(ctx context.Context, o *runOptions, args []string) (*submission, error) {
	source, err := o.read(ctx, args)
	if err != nil {
		return nil, err
	}
	if o.detach {
		a.awaitUp(ctx)
	}
	server := a.home().Running()
	if server == nil && !a.onCluster() { // otherwise another process trains
		if err := requireDevice(source.spec.Device); err != nil {
			return nil, err
		}
		if variable := sweep.WebhookVariable(source.spec.Webhook); source.spec.Webhook != "" && os.Getenv(variable) == "" {
			a.console.Printf("Nobody will be notified of the end, since %s is not set.", variable)
		}
	}
	if o.detach && !a.onCluster() && (server == nil || server.Boot != "") {
		return nil, usagef("--detach needs something to keep the sweep going; start `pcsweep up` first, or name a cluster with --temporal")
	}
	l, err := a.openRepo()
	if err != nil {
		return nil, err
	}
	a.console.Note(source.spec.Notes...)
	source.memory = int64(o.capacity.memory)
	sub, err := a.stage(ctx, l, source)
	if err != nil {
		return nil, err
	}
	sub.run.Recompute = o.recompute
	sub.run.Fresh = o.fresh
	return sub, nil
}

var errTrialsFailed = errors.New("the trials table has each cause, and the next run tries them again")

// attend follows a sweep to its end, and makes sure that the store records it.
func (a *app) attend(ctx context.Context, c *connection, e *commonpb.WorkflowExecution, s stored) (protocol.Outcome, error) {
	end := a.follow(ctx, c, e, s.Spec.Pool)
	a.console.Note(end.outcome.Notes...)
	switch {
	case end.err == nil && end.outcome.Trials.Failed > 0:
		return end.outcome, fmt.Errorf("%s failed; %w", phrase.Count(end.outcome.Trials.Failed, "trial"), errTrialsFailed)
	case end.err == nil:
		return end.outcome, nil
	case ctx.Err() != nil:
		return a.interrupt(context.WithoutCancel(ctx), c, e, s), end.err
	case errors.Is(end.err, errServerGone):
		return protocol.Outcome{Status: protocol.Interrupted, Trials: protocol.Counts{Total: s.Spec.Trials()}}, end.err
	}
	status, cause := explain(end.err)
	if ended, _ := s.repo.Ended(ctx, s.Run); ended != nil {
		return ended.Outcome, cause
	}
	outcome, _ := recordEnd(ctx, s, status, cause.Error()) // the store may be what failed
	return outcome, cause
}

// interrupt stops a local run, and only detaches from any other.
func (a *app) interrupt(ctx context.Context, c *connection, e *commonpb.WorkflowExecution, s stored) protocol.Outcome {
	if c.outlivesCommand() {
		a.console.Printf("Detached; the sweep goes on. Watch it with `pcsweep status %[1]s --watch`, or stop it with `pcsweep cancel %[1]s`.", phrase.ShellWord(s.Name))
		snapshot, _ := c.snapshot(ctx, e)
		snapshot.Trials.Total = s.Spec.Trials()
		return protocol.Outcome{Status: protocol.Running, Trials: snapshot.Trials}
	}
	err := c.terminate(ctx, e, "interrupted")
	a.leave(ctx, c)
	outcome, recordErr := recordEnd(ctx, s, protocol.Interrupted, "")
	if err = errors.Join(err, recordErr); err != nil {
		a.console.Printf("%v", err)
	}
	a.console.Printf("Interrupted with %s. Run the same command to go on.", storedSoFar(outcome.Trials, cmp.Or(outcome.Trials.Total, s.Spec.Trials())))
	return outcome
}
