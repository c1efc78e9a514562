package starter

import (
	"context"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/registry"
)

// resubmit starts a new run of a stored sweep, with the data and the files that the old one had.
// As with any run, what has a result is not computed again.
func (a *app) resubmit(ctx context.Context, c *connection, l *repo.Repo, old *repo.Run) error {
	if !c.outlivesCommand() {
		return usagef("a new run needs something to keep it going; start `pcsweep up` first, or name a cluster with --temporal")
	}
	study, err := registry.Find(old.Spec.Study)
	if err == nil {
		err = old.Spec.CheckKnown(study.Study.Study) // storing it again would drop what this release does not know
	}
	if err != nil {
		return usagef("the sweep was submitted by pcsweep %s, and this one does not know all of it: %w", old.Version, err)
	}
	e, err := c.latest(ctx, old.Project, old.Name)
	if err != nil {
		return err
	}
	if e.running() {
		return usagef("the sweep %q is still running; its failed trials can be retried once it has ended", old.Name)
	}
	infos, err := l.Infos(ctx, old)
	if err != nil {
		return err
	}
	run := a.newRun(protocol.Run{Project: old.Project, Name: old.Name, Store: old.Store}, old.Source, old.Spec)
	run.Base = old.Base
	s := &submission{repo: l, run: run, infos: infos}
	if _, err := a.submit(ctx, c, s); err != nil {
		return err
	}
	a.console.Printf("Started run %s, which computes only the trials that have no result.", s.run.ID)
	return nil
}
