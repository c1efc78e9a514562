package starter

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/starter/internal/shipping"
)

// poolFor lets the embedded server's one worker stand in for every pool.
func (c *connection) poolFor(spec *sweep.Spec) string {
	if c.local != nil {
		return protocol.CPUPool
	}
	return spec.Pool
}

// submission is a sweep whose local data is in the store.
type submission struct {
	repo  *repo.Repo
	run   *repo.Run
	infos []*dataset.Info // nil for a data set that a worker is to fetch
}

// stage reads and uploads the data that only this machine has, or has at hand.
func (a *app) stage(ctx context.Context, l *repo.Repo, s *source) (*submission, error) {
	infos := make([]*dataset.Info, len(s.spec.Datasets))
	for i, d := range s.spec.Datasets {
		if !a.loader(s).IsLocal(d) {
			continue
		}
		table, info, err := a.load(ctx, s, i)
		if err != nil {
			return nil, err
		}
		a.console.Note(info.Brief()...)
		if err := l.SaveTable(ctx, info.Data.Hash, table); err != nil {
			return nil, err
		}
		infos[i] = info
	}
	if s.spec.Command != nil {
		if err := shipping.Upload(ctx, l, s.spec.Command, s.dir); err != nil {
			return nil, err
		}
	}
	s.redact()
	store, err := l.ID(ctx)
	run := a.newRun(protocol.Run{Project: a.project, Name: s.spec.Name, Store: store}, s.text, s.spec)
	return &submission{l, run, infos}, err
}

// newRun returns a run that this release is about to submit. The place has its project, name and store.
func (a *app) newRun(place protocol.Run, source string, spec *sweep.Spec) *repo.Run {
	place.Format = artifacts.StoreFormat
	return &repo.Run{Run: place, Version: protocol.Version(), Server: a.serverName(), Source: source, Spec: spec}
}

func (s *submission) fingerprint() string {
	same := *s.run.Spec
	if same.Command != nil {
		command := *same.Command
		command.Commit = "" // a commit of other files makes no other sweep
		same.Command = &command
	}
	spec, _ := json.Marshal(&same) // it holds only finite numbers
	parts := []string{s.run.Store, string(spec)}
	for _, info := range s.infos {
		if info != nil {
			parts = append(parts, info.Data.Hash)
		}
	}
	return sweep.Digest(parts...)
}

// submit starts the sweep or, if the same one is running, attaches to that.
// Either way, s.run is then the run that the returned workflow serves.
func (a *app) submit(ctx context.Context, c *connection, s *submission) (*commonpb.WorkflowExecution, error) {
	for {
		e, err := c.latest(ctx, s.run.Project, s.run.Name)
		switch {
		case err != nil:
			return nil, err
		case e.running() && c.isOrphan(e.memo):
			if err := c.terminate(ctx, e.GetExecution(), orphaned); err != nil {
				return nil, err
			}
		case e.running() && e.memo.Fingerprint != s.fingerprint():
			return nil, usagef("a different sweep named %q is running; wait for it, stop it with `pcsweep cancel`, or choose another --name", s.run.Name)
		case e.running():
			a.console.Printf("This sweep is already running; attaching to it.")
			s.run, err = s.repo.Run(ctx, s.run.Project, s.run.Name, e.memo.Run)
			return e.GetExecution(), err
		}
		started, err := c.start(ctx, s, a.searchable(ctx, c))
		if _, raced := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); !raced {
			return started, err
		}
		if err := artifacts.DeleteFolder(ctx, s.repo.Store, string(s.run.Keys())); err != nil {
			return nil, err
		}
	}
}

func (c *connection) start(ctx context.Context, s *submission, searchable bool) (*commonpb.WorkflowExecution, error) {
	run := s.run
	if before, err := s.repo.Find(ctx, run.Project, run.Name, ""); err == nil {
		ended, err := s.repo.Ended(ctx, before)
		run.AfterCrash = ended == nil && err == nil
	}
	run.Created = time.Now().UTC()
	run.ID = repo.NewRunID(run.Created)
	if err := s.repo.Submit(ctx, run, s.infos); err != nil {
		return nil, err
	}
	in := run.Input(c.poolFor(run.Spec), searchable)
	in.Dashboard = c.pageOf(run.Run)
	label := protocol.Memo{Run: run.ID, Fingerprint: s.fingerprint()}
	if c.local != nil {
		label.Boot = c.local.Boot
	}
	// An interrupt here would leave it unknown whether the sweep has started.
	started, err := c.ExecuteWorkflow(context.WithoutCancel(ctx), client.StartWorkflowOptions{
		ID: protocol.WorkflowID(run.Project, run.Name), TaskQueue: protocol.ControlQueue(artifacts.StoreFormat),
		WorkflowExecutionErrorWhenAlreadyStarted: true, Memo: map[string]any{protocol.MemoKey: label},
		StaticSummary: in.Summary(), StaticDetails: in.Details(),
	}, protocol.SweepWorkflow, in)
	if err != nil {
		return nil, err
	}
	return &commonpb.WorkflowExecution{WorkflowId: started.GetID(), RunId: started.GetRunID()}, nil
}
