package starter

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/dashboard"
	"github.com/pcsweep/pcsweep/internal/repo"
)

// usualDashboardPort follows the Temporal UI's.
const usualDashboardPort = 8234

type uiOptions struct {
	host, url string
	port      uint16
	readOnly  bool
}

func (a *app) uiCommand() *cobra.Command {
	var o uiOptions
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Watch, understand and steer sweeps in a browser",
		Long: `UI serves the dashboard until Ctrl-C, and prints its link. It needs only the store,
and can steer sweeps while Temporal answers. Every request for data needs a
token: PCSWEEP_UI_TOKEN, or else a random one, which is in the link.`,
		Example: "  pcsweep ui\n  pcsweep ui --store s3://sweeps --read-only",
		Args:    noArguments,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.ui(cmd.Context(), o) },
	}
	cmd.Flags().Uint16Var(&o.port, "port", 0, "the `port` (default: 8234, or else any free one)")
	cmd.Flags().StringVar(&o.host, "host", "", "the `address` to listen on, such as 0.0.0.0 in a pod (default: loopback)")
	cmd.Flags().StringVar(&o.url, "url", "", "the `address` under which a proxy serves it, with any path prefix [$PCSWEEP_UI_URL]")
	cmd.Flags().BoolVar(&o.readOnly, "read-only", false, "refuse to pause, cancel or retry anything")
	return cmd
}

func (a *app) ui(ctx context.Context, o uiOptions) error {
	l, err := a.openRepo()
	if err != nil {
		return err
	}
	o.url = cmp.Or(o.url, os.Getenv("PCSWEEP_UI_URL"))
	served, err := a.serveDashboard(ctx, l.Store, o)
	if err != nil {
		return err
	}
	defer served.stop()
	if _, err := fmt.Fprintln(a.out, served.link()); err != nil {
		return err
	}
	a.console.Printf("Serving the store %s. Ctrl-C stops.", l.Store)
	<-ctx.Done()
	return nil
}

// servedDashboard is a dashboard that this process or the home's owner serves.
type servedDashboard struct {
	// address has no token and no last slash. token is "" if the user has chosen it, and so need not be shown it.
	address, token string
	stop           func()
}

func (d servedDashboard) link() string {
	if d.token == "" {
		return d.address + "/"
	}
	return d.address + "/?token=" + d.token
}

func (a *app) serveDashboard(ctx context.Context, store artifacts.Store, o uiOptions) (served servedDashboard, err error) {
	public, err := publicURL(o.url)
	if err != nil {
		return served, err
	}
	listener, err := o.listen(ctx)
	if err != nil {
		return served, fmt.Errorf("the dashboard: %w", err)
	}
	served.address = localAddress(listener)
	if public != nil {
		served.address = strings.TrimSuffix(public.String(), "/")
	}
	token := strings.TrimSpace(os.Getenv("PCSWEEP_UI_TOKEN"))
	if token == "" {
		token = rand.Text()
		served.token = token
	}

	l := &repo.Repo{Store: store, Cache: cache.New(readerCacheBytes)}
	commands := &uiCluster{settings: a.settings, repo: l}
	handler := dashboard.New(dashboard.Options{Repo: l, Cluster: commands, Project: a.project, Token: token, URL: public, ReadOnly: o.readOnly})
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: dialTimeout,
		ErrorLog:          log.New(consoleWriter{a}, "The dashboard: ", 0),
	}
	go func() { _ = server.Serve(listener) }()
	served.stop = func() {
		handler.Linger(ctx)
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = server.Shutdown(grace)
		_ = server.Close()
		commands.close()
	}
	return served, nil
}

type consoleWriter struct{ *app }

func (w consoleWriter) Write(p []byte) (int, error) {
	w.console.Printf("%s", strings.TrimSpace(string(p)))
	return len(p), nil
}

// publicURL returns nil for no address.
func publicURL(address string) (*url.URL, error) {
	if address == "" {
		return nil, nil
	}
	public, err := url.Parse(address)
	if err != nil || public.Host == "" || public.Scheme != "http" && public.Scheme != "https" || public.RawQuery+public.Fragment != "" {
		return nil, usagef("--url: %q is not an address like https://lab.example/pcsweep", address)
	}
	return public, nil
}

func (o uiOptions) listen(ctx context.Context) (net.Listener, error) {
	on := func(port uint16) (net.Listener, error) {
		return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(cmp.Or(o.host, "127.0.0.1"), strconv.Itoa(int(port))))
	}
	listener, err := on(cmp.Or(o.port, usualDashboardPort))
	if err != nil && o.port == 0 {
		return on(0)
	}
	return listener, err
}

// localAddress names loopback for a listener on every interface, as a forwarded port reaches it.
func localAddress(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}
