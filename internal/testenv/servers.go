package testenv

import (
	"context"
	"crypto/rand"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// Bucket is the name of the empty bucket that each MinIO server starts with.
const Bucket = "sweeps"

// StartMinIO starts a server on loopback, and returns the variables that lead to it.
func StartMinIO(t *testing.T) map[string]string {
	t.Helper()
	const user = "tester"
	address := FreeAddress(t)
	secret := rand.Text()
	cmd := exec.CommandContext(t.Context(), Program(t, "minio"), "server", "--quiet", "--address", address,
		"--certs-dir", t.TempDir(), t.TempDir())
	cmd.Env = append(os.Environ(), "MINIO_ROOT_USER="+user, "MINIO_ROOT_PASSWORD="+secret,
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off")
	Background(t, cmd)

	client := Must(minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(user, secret, ""), MaxRetries: 1}))(t)
	Eventually(t, "MinIO", func() error { return client.MakeBucket(t.Context(), Bucket, minio.MakeBucketOptions{}) })
	return map[string]string{
		"AWS_ENDPOINT_URL": "http://" + address, "AWS_REGION": "us-east-1",
		"AWS_ACCESS_KEY_ID": user, "AWS_SECRET_ACCESS_KEY": secret, "AWS_SESSION_TOKEN": "",
	}
}

// MinIO starts a server, points this process's AWS variables at it, and returns the name of an empty bucket.
func MinIO(t *testing.T) string {
	t.Helper()
	for name, value := range StartMinIO(t) {
		t.Setenv(name, value)
	}
	return Bucket
}

// TemporalServer is a separate Temporal server on loopback, set up as the manual asks.
type TemporalServer struct {
	Address  string
	t        *testing.T
	database string
	cmd      *exec.Cmd
}

// Temporal starts one.
func Temporal(t *testing.T) *TemporalServer {
	t.Helper()
	s := &TemporalServer{Address: FreeAddress(t), t: t, database: filepath.Join(t.TempDir(), "temporal.db")}
	s.Start()
	return s
}

// Start starts the server again after Kill, on its database.
func (s *TemporalServer) Start() {
	program := Program(s.t, "temporal")
	host, port, _ := net.SplitHostPort(s.Address)
	s.cmd = exec.CommandContext(s.t.Context(), program, "server", "start-dev", "--headless", "--ip", host, "--port", port,
		"--db-filename", s.database, "--sqlite-pragma", "journal_mode=wal", "--sqlite-pragma", "synchronous=normal",
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false",
		"--dynamic-config-value", "matching.enableFairness=true",
		"--dynamic-config-value", "matching.numTaskqueueReadPartitions=1",
		"--dynamic-config-value", "matching.numTaskqueueWritePartitions=1")
	Background(s.t, s.cmd)
	Eventually(s.t, "Temporal", func() error {
		return exec.CommandContext(s.t.Context(), program, "operator", "namespace", "describe", "-n", "default", "--address", s.Address).Run()
	})
}

// Signal sends the server a signal.
func (s *TemporalServer) Signal(signal os.Signal) { Check(s.t, s.cmd.Process.Signal(signal)) }

// Kill returns once the server has ended.
func (s *TemporalServer) Kill() {
	s.Signal(os.Kill)
	_ = s.cmd.Wait()
}

// Background starts a command made with the test's context, which ends it. Its
// last output is shown if the test fails.
func Background(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	log := Must(os.Create(filepath.Join(t.TempDir(), "output")))(t)
	cmd.Stdout = log
	cmd.Stderr = log
	Check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait()
		_ = log.Close()
		if t.Failed() {
			output, _ := os.ReadFile(log.Name())
			t.Logf("%v:\n%s", cmd.Args, output[max(0, len(output)-1000):])
		}
	})
}

// Eventually waits until ready returns nil.
func Eventually(t testing.TB, what string, ready func() error) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for err := ready(); err != nil; err = ready() {
		if time.Now().After(deadline) {
			t.Fatalf("waiting for %s: %v", what, err)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener := Must(new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0"))(t)
	Check(t, listener.Close())
	return listener.Addr().String()
}
