//go:build !noserver

package embedded

import (
	"context"
	"fmt"
	"io"
	"net"
	"strconv"
	"time"

	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	driver "go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/temporal"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// Present says whether this build has the server.
const Present = true

const (
	loopback    = "127.0.0.1"
	clusterName = "active"
)

// The system worker runs schedules.
var services = []primitives.ServiceName{
	primitives.FrontendService, primitives.HistoryService, primitives.MatchingService, primitives.WorkerService,
}

// Start returns once the server and its UI listen.
func Start(ctx context.Context, o Options) (*Server, error) {
	database, err := openDatabase(ctx, o)
	if err != nil {
		return nil, fmt.Errorf("the database of the embedded Temporal: %w; deleting %s loses schedules, and no result", err, o.Dir)
	}
	// The last port is the UI's own, behind its public one.
	ports, err := freePorts(ctx, o.Port, len(services)+1)
	if err != nil {
		return nil, fmt.Errorf("the embedded Temporal: %w", err)
	}
	owner, err := newGuard(ctx)
	if err != nil {
		return nil, err
	}
	internode, err := newInternodeTLS()
	if err != nil {
		return nil, err
	}
	s := &Server{Address: address(ports[0]), Guarded: owner.active}
	settings, hosts := configure(database, ports)
	core := zapcore.NewCore(zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig()), zapcore.AddSync(o.Log), zap.WarnLevel)
	// The server logs on for a moment after it has stopped, when the log may be closed.
	logger := zap.New(core, zap.ErrorOutput(zapcore.AddSync(io.Discard)))
	server, err := temporal.NewServer(
		temporal.WithConfig(settings), temporal.WithStaticHosts(hosts), temporal.ForServices(temporal.DefaultServices),
		temporal.WithLogger(log.NewZapLogger(logger)), temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithAuthorizer(owner), temporal.WithTLSConfigFactory(internode), temporal.WithDynamicConfigClient(tuning),
	)
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("starting the embedded Temporal: %w; deleting %s loses schedules, and no result", err, o.Dir)
	}
	s.stops = append(s.stops, func() { _ = server.Stop() })
	if err := s.startUI(ctx, o, owner, ports[len(services)]); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

var tuning = dynamicconfig.StaticClient{
	dynamicconfig.EnableServerVersionCheck.Key(): false,
	dynamicconfig.MatchingEnableFairness.Key():   true,
	// With one partition, a lone worker's poll always finds the next task.
	dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():  1,
	dynamicconfig.MatchingNumTaskqueueWritePartitions.Key(): 1,
	// The server never stops these workers of its own, whose polls would hold up every exit by a second.
	// The history service then closes a workflow's children itself, and one machine leaves little to scan for.
	dynamicconfig.EnableParentClosePolicyWorker.Key(): false,
	dynamicconfig.TaskQueueScannerEnabled.Key():       false,
	dynamicconfig.HistoryScannerEnabled.Key():         false,
	// A sweep may run again the moment that it has ended.
	dynamicconfig.WorkflowIdReuseMinimalInterval.Key(): time.Duration(0),
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

// freePorts holds all the ports at once, so that they differ.
func freePorts(ctx context.Context, first, n int) (ports []int, err error) {
	for port := first; len(ports) < n; port = 0 {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address(port))
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}

func configure(database *config.SQL, ports []int) (*config.Config, map[primitives.ServiceName]static.Hosts) {
	c := &config.Config{
		Persistence: config.Persistence{
			DefaultStore: driver.PluginName, VisibilityStore: driver.PluginName, NumHistoryShards: 1,
			DataStores: map[string]config.DataStore{driver.PluginName: {SQL: database}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10, MasterClusterName: clusterName, CurrentClusterName: clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: address(ports[0])},
			},
		},
		DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
		PublicClient:        config.PublicClient{HostPort: address(ports[0])},
		Services:            map[string]config.Service{},
	}
	c.Global.Membership.BroadcastAddress = loopback
	hosts := map[primitives.ServiceName]static.Hosts{}
	for i, name := range services {
		c.Services[string(name)] = config.Service{RPC: config.RPC{GRPCPort: ports[i], BindOnIP: loopback}}
		hosts[name] = static.SingleLocalHost(address(ports[i]))
	}
	return c, hosts
}
