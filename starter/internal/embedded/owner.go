//go:build !noserver

package embedded

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"os"
	"sync"

	"go.temporal.io/server/common/authorization"
	"google.golang.org/grpc/peer"
)

// The server runs the programs that sweeps name, and loopback is open to every account of a machine.
// So it asks the kernel whose each connection is. Unlike a token, that needs nothing of a client or a browser.

const refusal = "this server belongs to another account"

// guard admits the connections of the server's owner, and those of root, who could become the owner anyway.
type guard struct {
	// active is false on a system that does not say whose a connection is.
	active bool

	mu sync.Mutex
	// admitted has the remote addresses of open connections, by identity: one of equal value may be another's later.
	admitted map[net.Addr]bool
}

// newGuard tries itself on a connection of its own.
func newGuard(ctx context.Context) (*guard, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address(0))
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String())
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return &guard{active: isOwners(conn.LocalAddr(), conn.RemoteAddr()), admitted: map[net.Addr]bool{}}, nil
}

func isOwners(client, server net.Addr) bool {
	from, fromErr := netip.ParseAddrPort(client.String())
	to, toErr := netip.ParseAddrPort(server.String())
	if fromErr != nil || toErr != nil {
		return false
	}
	user, known := socketUser(from, to)
	return known && (user == os.Geteuid() || user == 0)
}

func (g *guard) admits(client, server net.Addr) bool {
	if !g.active {
		return true
	}
	g.mu.Lock()
	known := g.admitted[client]
	g.mu.Unlock()
	if known {
		return true
	}
	if !isOwners(client, server) {
		return false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	const mostRemembered = 1000
	if len(g.admitted) == mostRemembered {
		clear(g.admitted)
	}
	g.admitted[client] = true
	return true
}

// Authorize guards Temporal's front end.
func (g *guard) Authorize(ctx context.Context, _ *authorization.Claims, _ *authorization.CallTarget) (authorization.Result, error) {
	if caller, ok := peer.FromContext(ctx); ok && g.admits(caller.Addr, caller.LocalAddr) {
		return authorization.Result{Decision: authorization.DecisionAllow}, nil
	}
	return authorization.Result{Decision: authorization.DecisionDeny, Reason: refusal}, nil
}

// checkRequest guards the UI. It answers a request that it refuses.
func (g *guard) checkRequest(out http.ResponseWriter, r *http.Request) (admitted bool) {
	server, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	client, err := netip.ParseAddrPort(r.RemoteAddr)
	if !g.active || err == nil && server != nil && isOwners(net.TCPAddrFromAddrPort(client), server) {
		return true
	}
	http.Error(out, refusal, http.StatusForbidden)
	return false
}
