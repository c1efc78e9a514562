package starter

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/starter/internal/refit"
)

type refitOptions struct {
	choice
	capacity    capacity
	run, device string
	json        bool
}

func (a *app) refitCommand() *cobra.Command {
	var o refitOptions
	cmd := &cobra.Command{
		Use:   "refit NAME",
		Short: "Train a sweep's winner on all rows",
		Long: `Refit trains the configuration that ranks first on each data set once more, on
all its rows. Then predict, export and explain take the sweep's name for that
model. It is stored as the sweep NAME-refit, and is not trained twice.

No rows are left to test it on, so quote the winner's score from the sweep.

Exit codes: 0 done, 1 the trial or a service failed, 2 bad usage, 130 interrupted.`,
		Example: "  pcsweep refit quickstart\n  pcsweep refit quickstart --dataset wide --method pcsinit",
		Args:    oneName,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.refit(cmd.Context(), &o, args[0]) },
	}
	bindRun(cmd, &o.run)
	o.bind(cmd)
	o.capacity.bind(cmd)
	cmd.Flags().StringVar(&o.device, "device", "", "`device` to train on, cpu or cuda, in place of the sweep's")
	cmd.Flags().BoolVar(&o.json, "json", false, "print one JSON object")
	return cmd
}

func (a *app) refit(ctx context.Context, o *refitOptions, name string) error {
	s, err := a.findRun(ctx, name, o.run)
	if err != nil {
		return err
	}
	sub, err := a.prepareRefit(ctx, o, s)
	if err != nil {
		return err
	}
	c, err := a.connectOrHost(ctx, hosting{worker: a.workerOptions(s.repo.Store, o.capacity)})
	if err != nil {
		return err
	}
	defer a.leave(ctx, c)
	e, err := a.submit(ctx, c, sub)
	if err != nil {
		return err
	}
	s.Run = sub.run
	outcome, err := a.attend(ctx, c, e, s)
	if err != nil {
		return err
	}
	return a.concludeRefit(ctx, s, name, outcome, o.json)
}

// prepareRefit does all that can refuse a refit before a server is needed.
func (a *app) prepareRefit(ctx context.Context, o *refitOptions, s stored) (*submission, error) {
	if err := errors.Join(checkDevice(o.device), refit.Check(s.study.Study, s.Run)); err != nil {
		return nil, usageError{err}
	}
	if err := s.Spec.CheckKnown(s.study.Study.Study); err != nil {
		return nil, usagef("the sweep was submitted by pcsweep %s, and this one does not know all of it: %w", s.Version, err)
	}
	if other, err := s.repo.Find(ctx, s.Project, refit.Name(s.Name), ""); err == nil && other.RefitOf == "" {
		return nil, usagef("the refit would be stored as %q, and another sweep has that name; remove it, or run either under another --name", other.Name)
	}
	plan, err := a.planRefit(ctx, o.choice, s)
	if err != nil {
		return nil, err
	}
	if o.device != "" {
		if err := plan.Spec.UseDevice(s.study.Study.Study, o.device); err != nil {
			return nil, usagef("--device: %w", err)
		}
	}
	if a.home().Running() == nil && !a.onCluster() { // otherwise another process trains
		if err := requireDevice(plan.Spec.Device); err != nil {
			return nil, err
		}
	}
	for _, note := range plan.Notes {
		a.console.Printf("%s", note)
	}
	store, err := s.repo.ID(ctx)
	run := a.newRun(protocol.Run{Project: s.Project, Name: plan.Spec.Name, Store: store}, plan.Source, plan.Spec)
	run.RefitOf = s.ID
	return &submission{repo: s.repo, run: run, infos: plan.Infos}, err
}

func (a *app) planRefit(ctx context.Context, c choice, s stored) (*refit.Plan, error) {
	filter, err := c.filter(s)
	if err != nil {
		return nil, err
	}
	tables, err := a.openTables(ctx, s, view.Summaries.Name)
	if err != nil {
		return nil, err
	}
	defer tables.Close()
	winners, err := findWinners(ctx, tables, filter)
	if err != nil {
		return nil, err
	}
	if err := refit.CheckWinners(winners); err != nil {
		return nil, usageError{err}
	}
	return refit.New(ctx, tables.Source, winners)
}

// refitted is a model as `refit --json` prints it.
type refitted struct {
	Dataset string `json:"dataset"`
	Trial   string `json:"trial"`
	Rows    int    `json:"rows"`
}

// concludeRefit names the models. Divergence is no failure of a sweep, but here it leaves nothing to use.
func (a *app) concludeRefit(ctx context.Context, s stored, name string, outcome protocol.Outcome, asJSON bool) error {
	places, err := refit.Models(ctx, s.repo, s.Run)
	if err != nil {
		return err
	}
	var models []refitted
	for _, p := range places {
		models = append(models, refitted{p.Info.Name, p.ID, p.Info.Rows})
	}
	var diverged error
	if n := outcome.Trials.Diverged; n > 0 {
		diverged = fmt.Errorf("%s diverged on all rows; choose another configuration with --method or --param", phrase.Count(n, "winner"))
	}
	if asJSON {
		return errors.Join(diverged, a.printJSON(struct {
			runState
			Models []refitted `json:"models"`
		}{stateOf(s.Run.Run, outcome), models}))
	}
	a.console.Clear()
	out := render.NewAligned(a.out)
	out.Row("dataset", "rows", "trial")
	for _, m := range models {
		out.Row(m.Dataset, m.Rows, m.Trial)
	}
	if err := errors.Join(out.Flush(), diverged); err != nil {
		return err
	}
	a.console.Printf("Stored as the sweep %s: %d computed, %d reused.", s.Name, outcome.Trials.Computed, outcome.Trials.Reused)
	a.console.Printf("More: pcsweep predict %[1]s DATA, pcsweep explain %[1]s DATA, or pcsweep export %[1]s -o model.onnx", phrase.ShellWord(name))
	return nil
}
