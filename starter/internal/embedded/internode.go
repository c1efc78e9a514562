//go:build !noserver

package embedded

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"time"

	"go.temporal.io/server/common/rpc/encryption"
)

// internodeTLS closes the ports of Temporal's inner services, which no authorizer guards. They
// take only a certificate that exists in this process's memory, and nowhere else.
type internodeTLS struct{ config *tls.Config }

func newInternodeTLS() (internodeTLS, error) {
	const name, years = "pcsweep", 100
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return internodeTLS{}, err
	}
	template := &x509.Certificate{DNSNames: []string{name}, NotAfter: time.Now().AddDate(years, 0, 0)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return internodeTLS{}, err
	}
	certificate, err := x509.ParseCertificate(signed)
	if err != nil {
		return internodeTLS{}, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate)
	return internodeTLS{&tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{{Certificate: [][]byte{signed}, PrivateKey: private}},
		ServerName:   name,
		RootCAs:      trusted,
		ClientCAs:    trusted,
		ClientAuth:   tls.RequireAndVerifyClientCert,
	}}, nil
}

// The methods below are those of a TLSConfigProvider. The front end has no TLS.

func (i internodeTLS) GetInternodeServerConfig() (*tls.Config, error) { return i.config, nil }

func (i internodeTLS) GetInternodeClientConfig() (*tls.Config, error) { return i.config, nil }

func (internodeTLS) GetFrontendServerConfig() (*tls.Config, error) { return nil, nil }

func (internodeTLS) GetFrontendClientConfig() (*tls.Config, error) { return nil, nil }

func (internodeTLS) GetRemoteClusterClientConfig(string) (*tls.Config, error) { return nil, nil }

func (internodeTLS) GetExpiringCerts(time.Duration) (expiring, expired encryption.CertExpirationMap, err error) {
	return nil, nil, nil
}
