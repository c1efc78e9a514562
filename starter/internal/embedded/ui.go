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

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/labstack/echo/v4"
	ui "github.com/temporalio/ui-server/v2/server"
	"github.com/temporalio/ui-server/v2/server/api"
	"github.com/temporalio/ui-server/v2/server/config"
	"github.com/temporalio/ui-server/v2/server/server_options"
)

const usualUIPort = 8233

// startUI puts the UI behind a listener of our own. The UI would end the process
// if its port were taken, so it gets one that nobody else is after.
func (s *Server) startUI(ctx context.Context, o Options, owner *guard, innerPort int) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address(cmp.Or(o.UIPort, usualUIPort)))
	if err != nil && o.UIPort == 0 {
		listener, err = new(net.ListenConfig).Listen(ctx, "tcp", address(0))
	}
	if err != nil {
		return fmt.Errorf("the Temporal UI: %w", err)
	}
	// The inner port is open too, and whatever could start or steer a workflow from there goes through this.
	guardAPI := func(echo.Context) runtime.ServeMuxOption {
		return runtime.WithMiddlewares(func(next runtime.HandlerFunc) runtime.HandlerFunc {
			return func(out http.ResponseWriter, r *http.Request, params map[string]string) {
				if owner.checkRequest(out, r) {
					next(out, r, params)
				}
			}
		})
	}
	inner := ui.NewServer(server_options.WithAPIMiddleware([]api.Middleware{guardAPI}), server_options.WithConfigProvider(&config.Config{
		TemporalGRPCAddress: s.Address, Host: loopback, Port: innerPort, EnableUI: true, DefaultNamespace: Namespace,
		DisableNewsFetch: true, HideLogs: true, CORS: config.CORS{CookieInsecure: true},
	}))
	go func() { _ = inner.Start() }()

	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address(innerPort)})
	proxy.ErrorLog = log.New(o.Log, "ui: ", log.LstdFlags)
	guarded := http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if owner.checkRequest(out, r) {
			proxy.ServeHTTP(out, r)
		}
	})
	front := &http.Server{Handler: guarded, ReadHeaderTimeout: time.Minute, ErrorLog: proxy.ErrorLog}
	go func() { _ = front.Serve(listener) }()

	s.UI = "http://" + listener.Addr().String()
	s.stops = append(s.stops, inner.Stop, func() { _ = front.Close() })
	return nil
}
