package artifacts

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/minio/minio-go/v7"
)

// stallTimeout is how long a connection may move no byte. It bounds no transfer that makes progress.
var stallTimeout = 20 * time.Second

// newS3Transport returns a transport that gives up on stalled connections, and trusts the authority in a PEM file, if one is named.
func newS3Transport(secure bool, bundle string) (*http.Transport, error) {
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	dial := transport.DialContext
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{conn, stallTimeout}, nil
	}
	if secure && bundle != "" {
		if transport.TLSClientConfig.RootCAs, err = withAuthority(bundle); err != nil {
			return nil, fmt.Errorf("AWS_CA_BUNDLE: %w", err)
		}
	}
	return transport, nil
}

// withAuthority adds a private authority's certificates to the system's.
func withAuthority(path string) (*x509.CertPool, error) {
	bundle, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(bundle) {
		return nil, fmt.Errorf("%s holds no PEM certificate", path)
	}
	return roots, nil
}

// watchedConn moves both deadlines at each call, since net/http waits to read all the while that it writes.
type watchedConn struct {
	net.Conn
	timeout time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) { return c.watch(c.Conn.Read, p) }

func (c watchedConn) Write(p []byte) (int, error) { return c.watch(c.Conn.Write, p) }

func (c watchedConn) watch(move func([]byte) (int, error), p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	n, err := move(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("the connection stalled for %v: %w", c.timeout, err)
	}
	return n, err
}
