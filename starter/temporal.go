package starter

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/pcsweep/pcsweep/internal/cluster"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/starter/internal/embedded"
	"github.com/pcsweep/pcsweep/starter/internal/home"
	"github.com/pcsweep/pcsweep/worker"
)

const dialTimeout = 10 * time.Second

var errNoTemporal = errors.New("cannot reach Temporal")

// connection is a client of a cluster, or of the home's server.
type connection struct {
	client.Client
	namespace string
	// local is nil on a cluster.
	local *home.Server
	// worker is set if this process runs the server.
	worker *worker.Worker
	seat   *home.Seat
	closes []func()
}

// outlivesCommand reports whether a sweep goes on when the command that started it has gone.
func (c *connection) outlivesCommand() bool { return c.local == nil || c.local.Boot == "" }

func (c *connection) cluster() cluster.Cluster {
	return cluster.Cluster{Client: c.Client, Namespace: c.namespace}
}

func (c *connection) close() {
	for i := len(c.closes) - 1; i >= 0; i-- {
		c.closes[i]()
	}
	c.closes = nil
}

// serverName tells, in a run's manifest, which server would know of the run.
func (s *settings) serverName() string {
	if s.onCluster() {
		return s.temporal
	}
	host, _ := os.Hostname()
	return "embedded " + sweep.Digest(host, s.homeDir)[:12]
}

func (c *connection) dial(ctx context.Context, options client.Options, logs slog.Handler) (err error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	c.namespace = cmp.Or(options.Namespace, client.DefaultNamespace)
	options.Logger = log.NewStructuredLogger(slog.New(logs))
	if c.Client, err = client.DialContext(ctx, options); err != nil {
		return fmt.Errorf("%w at %s: %w", errNoTemporal, options.HostPort, err)
	}
	c.closes = append(c.closes, c.Close)
	return nil
}

// The embedded server takes none of Temporal's environment variables.
func (c *connection) dialLocal(ctx context.Context, logs slog.Handler) error {
	return c.dial(ctx, client.Options{HostPort: c.local.Address, Namespace: embedded.Namespace}, logs)
}

// connect reaches the cluster, or the home's server if one is running. It
// returns nil if there is neither.
func (a *app) connect(ctx context.Context, logs slog.Handler) (*connection, error) {
	c := &connection{}
	if !a.onCluster() {
		c.local = a.home().Running()
		if c.local == nil {
			return nil, nil
		}
		return c, c.dialLocal(ctx, logs)
	}
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, usagef("Temporal's settings: %w", err)
	}
	options.HostPort = a.temporal
	if a.metrics != nil {
		options.MetricsHandler = a.metrics
	}
	return c, c.dial(ctx, options, logs)
}

// hosting describes the server that a command starts if its home has none.
type hosting struct {
	worker       worker.Options
	port, uiPort int
	persistent   bool
	// dashboard is nil unless one is to be served with it.
	dashboard *uiOptions
}

// connectOrHost reaches the cluster or the home's server, starting that if need be.
func (a *app) connectOrHost(ctx context.Context, h hosting) (*connection, error) {
	if a.onCluster() {
		return a.connect(ctx, slog.DiscardHandler)
	}
	seat, err := a.home().Join(ctx)
	if err != nil {
		return nil, err
	}
	c := &connection{seat: seat, local: seat.Server, closes: []func(){seat.Leave}}
	if seat.Owns() {
		err = a.host(ctx, c, h)
	} else {
		err = c.dialLocal(ctx, slog.DiscardHandler)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (a *app) host(ctx context.Context, c *connection, h hosting) error {
	logFile, err := os.Create(a.home().Path("temporal.log"))
	if err != nil {
		return err
	}
	c.closes = append(c.closes, func() { _ = logFile.Close() })
	server, err := embedded.Start(ctx, embedded.Options{Dir: a.home().Path("temporal"), Log: logFile, Port: h.port, UIPort: h.uiPort, Attributes: searchAttributes})
	if err != nil {
		return err
	}
	c.closes = append(c.closes, server.Stop)
	c.local = &home.Server{Address: server.Address, UI: server.UI, Store: h.worker.Store.String(), Guarded: server.Guarded}
	if !h.persistent {
		c.local.Boot = rand.Text()
	}
	if err := c.dialLocal(ctx, jsonLogs(logFile)); err != nil {
		return err
	}
	if err := c.stopOrphans(ctx); err != nil {
		return err
	}
	h.worker.LocalFiles = true
	h.worker.Namespace = c.namespace
	c.worker, err = worker.Start(ctx, c.Client, h.worker)
	if err != nil {
		return err
	}
	c.closes = append(c.closes, c.worker.Stop)
	if h.dashboard != nil {
		served, err := a.serveDashboard(ctx, h.worker.Store, *h.dashboard)
		if err != nil {
			return err
		}
		c.closes = append(c.closes, served.stop)
		c.local.Dashboard = served.address
		c.local.Token = served.token
	}
	return c.seat.Publish(c.local)
}

func jsonLogs(w io.Writer) slog.Handler { return slog.NewJSONHandler(w, nil) }

// leave closes the connection. An owner first serves the runs that have
// attached to it.
func (a *app) leave(ctx context.Context, c *connection) {
	if c.worker != nil && c.closes != nil {
		c.seat.AwaitGuests(context.WithoutCancel(ctx), func() {
			a.console.Printf("Other runs in this home use this command's Temporal server; staying until they have finished.")
		})
	}
	c.close()
}

var errServerGone = errors.New("the command that ran this home's Temporal server has stopped; run this again to go on")
