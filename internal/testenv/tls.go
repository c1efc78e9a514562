package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Authority is a private certificate that vouches for itself, for loopback, as a
// server and as a client.
type Authority struct {
	CertFile, KeyFile string
	Certificate       tls.Certificate
	Pool              *x509.CertPool
}

// NewAuthority makes one, with its files.
func NewAuthority(t *testing.T) Authority {
	key := Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	dir := t.TempDir()
	a := Authority{CertFile: filepath.Join(dir, "cert.pem"), KeyFile: filepath.Join(dir, "key.pem"), Pool: x509.NewCertPool()}
	for path, block := range map[string]*pem.Block{
		a.CertFile: {Type: "CERTIFICATE", Bytes: Must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))(t)},
		a.KeyFile:  {Type: "EC PRIVATE KEY", Bytes: Must(x509.MarshalECPrivateKey(key))(t)},
	} {
		Check(t, os.WriteFile(path, pem.EncodeToMemory(block), 0o600))
	}
	a.Certificate = Must(tls.LoadX509KeyPair(a.CertFile, a.KeyFile))(t)
	a.Pool.AddCert(a.Certificate.Leaf)
	return a
}
