//go:build unix && !noserver

package e2e

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// gate forwards a loopback port to another, and can be cut.
type gate struct {
	address string
	mu      sync.Mutex
	open    context.Context // done while the gate is cut
	cancel  context.CancelFunc
}

func newGate(t *testing.T, target string) *gate {
	listener := Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	g := &gate{address: listener.Addr().String()}
	g.restore(t)
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go g.forward(near, target)
		}
	}()
	return g
}

func (g *gate) forward(near net.Conn, target string) {
	defer near.Close()
	g.mu.Lock()
	ctx, done := context.WithCancel(g.open)
	g.mu.Unlock()
	defer done()
	far, err := new(net.Dialer).DialContext(ctx, "tcp", target)
	if err != nil {
		return
	}
	defer far.Close()
	for _, way := range [][2]net.Conn{{near, far}, {far, near}} {
		go func() {
			_, _ = io.Copy(way[0], way[1])
			done()
		}()
	}
	<-ctx.Done()
}

func (g *gate) cut() { g.cancel() }

func (g *gate) restore(t *testing.T) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.open, g.cancel = context.WithCancel(t.Context())
}
