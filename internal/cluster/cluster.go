// Package cluster lets workers know of each other, through the list of workers that Temporal keeps.
// That needs neither the store nor a workflow, so a worker can still be heard when those fail it.
package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workerpb "go.temporal.io/api/worker/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// Reports are listed under this task queue, which nobody polls. Temporal has no field
// for data of one's own, so a report travels as the version of a plugin.
const (
	reportsQueue = "pcsweep:workers"
	pluginName   = "pcsweep"
)

// ErrNoList is the error of a Temporal server that keeps no list of workers.
var ErrNoList = errors.New("this Temporal server keeps no list of workers; use version 1.31 or later")

// Cluster is one namespace of a Temporal server.
type Cluster struct {
	Client    client.Client
	Namespace string
}

// Check asks whether the namespace answers. Temporal Cloud refuses the usual health check to an API key.
func (c Cluster) Check(ctx context.Context) error {
	_, err := c.Client.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: c.Namespace})
	return err
}

func (c Cluster) publish(ctx context.Context, w protocol.Worker) error {
	report, err := json.Marshal(w)
	if err != nil {
		return err
	}
	_, err = c.Client.WorkflowService().RecordWorkerHeartbeat(ctx, &workflowservice.RecordWorkerHeartbeatRequest{
		Namespace: c.Namespace,
		Identity:  w.Name,
		WorkerHeartbeat: []*workerpb.WorkerHeartbeat{{
			WorkerInstanceKey: w.Name,
			WorkerIdentity:    w.Name,
			TaskQueue:         reportsQueue,
			Status:            enumspb.WORKER_STATUS_RUNNING, // the last report of a stopped one would be dropped
			HeartbeatTime:     timestamppb.New(w.Seen),
			Plugins:           []*workerpb.PluginInfo{{Name: pluginName, Version: string(report)}},
		}},
	})
	return explain(err)
}

// Workers returns, by name, the workers that are alive or expected back.
func (c Cluster) Workers(ctx context.Context) (workers []protocol.Worker, err error) {
	request := &workflowservice.ListWorkersRequest{Namespace: c.Namespace, Query: fmt.Sprintf("TaskQueue = '%s'", reportsQueue)}
	for more := true; more; more = len(request.GetNextPageToken()) > 0 {
		page, err := c.Client.WorkflowService().ListWorkers(ctx, request)
		if err != nil {
			return nil, explain(err)
		}
		for _, listed := range page.GetWorkers() {
			for _, plugin := range listed.GetPlugins() {
				var w protocol.Worker
				if json.Unmarshal([]byte(plugin.GetVersion()), &w) == nil && w.Expected() {
					workers = append(workers, w)
				}
			}
		}
		request.NextPageToken = page.GetNextPageToken()
	}
	slices.SortFunc(workers, byName)
	return workers, nil
}

// IsNotFound reports whether Temporal has no such workflow, activity or schedule.
func IsNotFound(err error) bool {
	_, missing := errors.AsType[*serviceerror.NotFound](err)
	return missing
}

func explain(err error) error {
	_, unknown := errors.AsType[*serviceerror.Unimplemented](err)
	_, denied := errors.AsType[*serviceerror.PermissionDenied](err)
	if unknown || denied {
		return fmt.Errorf("%w (%w)", ErrNoList, err)
	}
	return err
}

// Sweeps counts a project's running sweeps.
func (c Cluster) Sweeps(ctx context.Context, project string) (int, error) {
	// A project's name has no double quote and no backslash.
	query := fmt.Sprintf("WorkflowType = %q AND ExecutionStatus = 'Running' AND WorkflowId STARTS_WITH %q",
		protocol.SweepWorkflow, protocol.WorkflowID(project, ""))
	counted, err := c.Client.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Namespace: c.Namespace, Query: query})
	return int(counted.GetCount()), err
}
