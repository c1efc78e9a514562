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

// MinIO starts a server on loopback, points the AWS variables at it, and
// returns the name of an empty bucket.
func MinIO(t *testing.T) string {
	t.Helper()
	const user, bucket = "tester", "sweeps"
	address, secret := FreeAddress(t), rand.Text()
	cmd := exec.CommandContext(t.Context(), Program(t, "minio"), "server", "--quiet", "--address", address,
		"--certs-dir", t.TempDir(), t.TempDir())
	cmd.Env = append(os.Environ(), "MINIO_ROOT_USER="+user, "MINIO_ROOT_PASSWORD="+secret,
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off")
	Background(t, cmd)

	client := Must(minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(user, secret, ""), MaxRetries: 1}))(t)
	Eventually(t, "MinIO", func() error { return client.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{}) })
	t.Setenv("AWS_ENDPOINT_URL", "http://"+address)
	t.Setenv("AWS_ACCESS_KEY_ID", user)
	t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
	t.Setenv("AWS_SESSION_TOKEN", "")
	t.Setenv("AWS_REGION", "us-east-1")
	return bucket
}

// Temporal starts a separate Temporal server on loopback. It returns the address,
// and a function that kills the server and starts it again on its database.
func Temporal(t *testing.T) (address string, restart func()) {
	t.Helper()
	program, database, address := Program(t, "temporal"), filepath.Join(t.TempDir(), "temporal.db"), FreeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	var server *exec.Cmd
	start := func() {
		server = exec.CommandContext(t.Context(), program, "server", "start-dev", "--headless", "--ip", host, "--port", port,
			"--db-filename", database, "--sqlite-pragma", "journal_mode=wal", "--sqlite-pragma", "synchronous=normal",
			"--dynamic-config-value", "frontend.enableServerVersionCheck=false")
		Background(t, server)
		Eventually(t, "Temporal", func() error {
			return exec.CommandContext(t.Context(), program, "operator", "namespace", "describe", "-n", "default", "--address", address).Run()
		})
	}
	start()
	return address, func() {
		Check(t, server.Process.Kill())
		_ = server.Wait()
		start()
	}
}

// Background starts a command made with the test's context, which ends it. Its
// last output is shown if the test fails.
func Background(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	log := Must(os.Create(filepath.Join(t.TempDir(), "output")))(t)
	cmd.Stdout, cmd.Stderr = log, log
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
