//go:build !noserver

package embedded

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"time"

	ui "github.com/temporalio/ui-server/v2/server"
	"github.com/temporalio/ui-server/v2/server/config"
	"github.com/temporalio/ui-server/v2/server/server_options"
)

const usualUIPort = 8233

// startUI puts the UI behind a listener of our own. The UI would end the process
// if its port were taken, so it gets one that nobody else is after.
func (s *Server) startUI(ctx context.Context, o Options, innerPort int) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address(cmp.Or(o.UIPort, usualUIPort)))
	if err != nil && o.UIPort == 0 {
		listener, err = new(net.ListenConfig).Listen(ctx, "tcp", address(0))
	}
	if err != nil {
		return fmt.Errorf("the Temporal UI: %w", err)
	}
	inner := ui.NewServer(server_options.WithConfigProvider(&config.Config{
		TemporalGRPCAddress: s.Address, Host: loopback, Port: innerPort, EnableUI: true, DefaultNamespace: Namespace,
		DisableNewsFetch: true, HideLogs: true, CORS: config.CORS{CookieInsecure: true},
	}))
	go func() { _ = inner.Start() }()

	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address(innerPort)})
	proxy.ErrorLog = log.New(o.Log, "ui: ", log.LstdFlags)
	front := &http.Server{Handler: proxy, ReadHeaderTimeout: time.Minute, ErrorLog: proxy.ErrorLog}
	go func() { _ = front.Serve(listener) }()

	s.UI = "http://" + listener.Addr().String()
	s.stops = append(s.stops, inner.Stop, func() { _ = front.Close() })
	return nil
}
