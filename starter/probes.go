package starter

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
)

// probes serves a worker's /healthz and /readyz from before it has started.
type probes struct{ handler atomic.Pointer[http.Handler] }

func (p *probes) listen(ctx context.Context, address string) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	p.set(waitingFor(errors.New("starting")))
	server := &http.Server{Handler: p, ReadHeaderTimeout: dialTimeout}
	go func() { _ = server.Serve(listener) }()
	return func() { _ = server.Close() }, nil
}

func (p *probes) set(handler http.Handler) { p.handler.Store(&handler) }

func (p *probes) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	(*p.handler.Load()).ServeHTTP(out, r)
}

// waitingFor answers for a worker that is healthy and not ready.
func waitingFor(cause error) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(out http.ResponseWriter, _ *http.Request) { fmt.Fprintln(out, "ok") })
	mux.HandleFunc("/", func(out http.ResponseWriter, _ *http.Request) {
		http.Error(out, cause.Error(), http.StatusServiceUnavailable)
	})
	return mux
}
