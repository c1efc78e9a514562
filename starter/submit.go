package starter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/version"
	"github.com/pcsweep/pcsweep/starter/internal/embedded"
)

// memo is what a Sweep workflow is labelled with.
type memo struct {
	Run string `json:"run"`
	// Fingerprint covers the sweep, its local data and its store.
	Fingerprint string `json:"fingerprint"`
	// Boot names the server with which the run is to end, if any.
	Boot string `json:"boot,omitempty"`
}

const memoKey = "pcsweep"

func readMemo(fields *commonpb.Memo) (m memo) {
	_ = converter.GetDefaultDataConverter().FromPayload(fields.GetFields()[memoKey], &m) // another program's workflow has none
	return m
}

// execution is the latest workflow of a sweep's name.
type execution struct {
	*workflowpb.WorkflowExecutionInfo
	memo
}

func (e *execution) running() bool {
	return e != nil && e.GetStatus() == enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING
}

// latest returns nil if Temporal knows of no such sweep.
func (c *connection) latest(ctx context.Context, project, name string) (*execution, error) {
	described, err := c.DescribeWorkflowExecution(ctx, protocol.WorkflowID(project, name), "")
	if isNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	info := described.GetWorkflowExecutionInfo()
	return &execution{info, readMemo(info.GetMemo())}, nil
}

func isNotFound(err error) bool {
	_, missing := errors.AsType[*serviceerror.NotFound](err)
	return missing
}

func (c *connection) terminate(ctx context.Context, e *commonpb.WorkflowExecution, reason string) error {
	if err := c.TerminateWorkflow(ctx, e.GetWorkflowId(), e.GetRunId(), reason); !isNotFound(err) {
		return err
	}
	return nil
}

const orphaned = "the command that ran it was killed"

func (c *connection) isOrphan(m memo) bool {
	return m.Boot != "" && c.local != nil && m.Boot != c.local.Boot
}

// stopOrphans ends the sweeps of killed commands, which nobody waits for. Their
// finished trials are in the store.
func (c *connection) stopOrphans(ctx context.Context) error {
	listed, err := c.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{
		Query: fmt.Sprintf("WorkflowType = %q AND ExecutionStatus = 'Running'", protocol.SweepWorkflow),
	})
	for _, e := range listed.GetExecutions() {
		if c.isOrphan(readMemo(e.GetMemo())) {
			err = errors.Join(err, c.terminate(ctx, e.GetExecution(), orphaned))
		}
	}
	return err
}

// link returns the address of a sweep in the embedded UI, or "".
func (c *connection) link(e *commonpb.WorkflowExecution) string {
	if c.local == nil {
		return ""
	}
	return fmt.Sprintf("%s/namespaces/%s/workflows/%s/%s", c.local.UI, embedded.Namespace, url.PathEscape(e.GetWorkflowId()), e.GetRunId())
}

// submission is a sweep whose local data is in the store.
type submission struct {
	ledger *ledger.Ledger
	run    *ledger.Run
	infos  []*dataset.Info // nil for a data set that a worker is to fetch
}

// stage reads and uploads the data that only this machine has, or has at hand.
func (a *app) stage(ctx context.Context, l *ledger.Ledger, s *source) (*submission, error) {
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
	s.redact()
	store, err := l.ID(ctx)
	return &submission{l, &ledger.Run{
		Run:     protocol.Run{Project: a.project, Name: s.spec.Name, Store: store, Format: artifacts.Format},
		Version: version.String(), Server: a.serverName(), Source: s.text, Spec: s.spec,
	}, infos}, err
}

func (s *submission) fingerprint() string {
	spec, _ := json.Marshal(s.run.Spec) // it holds only finite numbers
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
		case e.running() && e.Fingerprint != s.fingerprint():
			return nil, usagef("a different sweep named %q is running; wait for it, stop it with `pcsweep cancel`, or choose another --name", s.run.Name)
		case e.running():
			a.console.Printf("This sweep is already running; attaching to it.")
			s.run, err = s.ledger.Run(ctx, s.run.Project, s.run.Name, e.Run)
			return e.GetExecution(), err
		}
		started, err := c.start(ctx, s)
		if _, raced := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); !raced {
			return started, err
		}
		if err := artifacts.DeleteFolder(ctx, s.ledger.Store, string(s.run.Keys())); err != nil {
			return nil, err
		}
	}
}

func (c *connection) start(ctx context.Context, s *submission) (*commonpb.WorkflowExecution, error) {
	run, spec := s.run, s.run.Spec
	if before, err := s.ledger.Find(ctx, run.Project, run.Name, ""); err == nil {
		ended, err := s.ledger.Ended(ctx, before)
		run.AfterCrash = ended == nil && err == nil
	}
	run.Created = time.Now().UTC()
	run.ID = ledger.NewRunID(run.Created)
	if err := s.ledger.Submit(ctx, run, s.infos); err != nil {
		return nil, err
	}
	in := protocol.SweepInput{Run: run.Run, Trials: spec.TrialsPerDataset(), Pool: spec.Pool, Parallelism: spec.Parallelism}
	for _, d := range spec.Datasets {
		in.Datasets = append(in.Datasets, d.Name)
	}
	label := memo{Run: run.ID, Fingerprint: s.fingerprint()}
	if c.local != nil {
		// The embedded server's one worker stands in for every pool.
		in.Pool, label.Boot = protocol.CPUPool, c.local.Boot
	}
	// An interrupt here would leave it unknown whether the sweep has started.
	started, err := c.ExecuteWorkflow(context.WithoutCancel(ctx), client.StartWorkflowOptions{
		ID: protocol.WorkflowID(run.Project, run.Name), TaskQueue: protocol.TaskQueue(protocol.ControlPool),
		WorkflowExecutionErrorWhenAlreadyStarted: true, Memo: map[string]any{memoKey: label},
		StaticSummary: protocol.Markdown(fmt.Sprintf("%s: %d trials", run.Name, spec.Trials())),
	}, protocol.SweepWorkflow, in)
	if err != nil {
		return nil, err
	}
	return &commonpb.WorkflowExecution{WorkflowId: started.GetID(), RunId: started.GetRunID()}, nil
}
