package worker_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	namespacepb "go.temporal.io/api/namespace/v1"
	service "go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// cluster stands in for a Temporal server that never has work. It notes who is asking for some.
// Like Temporal Cloud under an API key, it answers no health check.
type cluster struct {
	service.UnimplementedWorkflowServiceServer
	address string
	away    atomic.Bool

	mu    sync.Mutex
	polls []string // one for each open poll, such as "activities of pcsweep-cpu"
}

func newCluster(t *testing.T) *cluster {
	listener := Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	c := &cluster{address: listener.Addr().String()}
	server := grpc.NewServer()
	service.RegisterWorkflowServiceServer(server, c)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return c
}

func (c *cluster) dial(t *testing.T, options client.Options) client.Client {
	options.HostPort = c.address
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	connection := Must(client.DialContext(t.Context(), options))(t)
	t.Cleanup(connection.Close)
	return connection
}

// awaitPolls waits until the open polls are of just these kinds, which must be sorted.
func (c *cluster) awaitPolls(t *testing.T, want ...string) {
	t.Helper()
	Eventually(t, fmt.Sprintf("polls for %q", want), func() error {
		c.mu.Lock()
		defer c.mu.Unlock()
		got := slices.Compact(slices.Sorted(slices.Values(c.polls)))
		if !slices.Equal(got, want) {
			return fmt.Errorf("they are for %q", got)
		}
		return nil
	})
}

// holdPoll keeps a poll open until the worker ends it.
func (c *cluster) holdPoll(ctx context.Context, poll string) error {
	c.mu.Lock()
	c.polls = append(c.polls, poll)
	c.mu.Unlock()

	<-ctx.Done()

	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.Index(c.polls, poll)
	c.polls = slices.Delete(c.polls, i, i+1)
	return ctx.Err()
}

func (c *cluster) PollActivityTaskQueue(ctx context.Context, in *service.PollActivityTaskQueueRequest) (*service.PollActivityTaskQueueResponse, error) {
	return nil, c.holdPoll(ctx, "activities of "+in.GetTaskQueue().GetName())
}

func (c *cluster) PollWorkflowTaskQueue(ctx context.Context, in *service.PollWorkflowTaskQueueRequest) (*service.PollWorkflowTaskQueueResponse, error) {
	queue := in.GetTaskQueue().GetNormalName() // set for a worker's sticky queue, whose own name is random
	if queue == "" {
		queue = in.GetTaskQueue().GetName()
	}
	return nil, c.holdPoll(ctx, "workflows of "+queue)
}

func (*cluster) GetSystemInfo(context.Context, *service.GetSystemInfoRequest) (*service.GetSystemInfoResponse, error) {
	return &service.GetSystemInfoResponse{}, nil
}

func (c *cluster) DescribeNamespace(_ context.Context, in *service.DescribeNamespaceRequest) (*service.DescribeNamespaceResponse, error) {
	if c.away.Load() {
		return nil, status.Error(codes.FailedPrecondition, "away") // which the client does not retry
	}
	if in.GetNamespace() != client.DefaultNamespace {
		return nil, status.Error(codes.PermissionDenied, "that namespace is not yours")
	}
	return &service.DescribeNamespaceResponse{NamespaceInfo: &namespacepb.NamespaceInfo{Name: in.GetNamespace()}}, nil
}
