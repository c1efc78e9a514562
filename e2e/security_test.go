package e2e

import (
	"crypto/tls"
	"net"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// guarded stands before a Temporal server as a hosted one's front does: it wants
// a client certificate and an API key, and lets nobody administer the cluster or check its health.
func guarded(t *testing.T, target, key string, a Authority) string {
	behind := Must(grpc.NewClient(target, grpc.WithTransportCredentials(insecure.NewCredentials())))(t)
	front := grpc.NewServer(
		grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: []tls.Certificate{a.Certificate}, ClientCAs: a.Pool, ClientAuth: tls.RequireAndVerifyClientCert})),
		grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
			method, _ := grpc.MethodFromServerStream(stream)
			headers, _ := metadata.FromIncomingContext(stream.Context())
			if !slices.Contains(headers.Get("authorization"), "Bearer "+key) || !strings.Contains(method, "WorkflowService") {
				return status.Error(codes.PermissionDenied, "not allowed")
			}
			var request, response emptypb.Empty // all that they hold passes as unknown fields
			err := stream.RecvMsg(&request)
			if err == nil {
				err = behind.Invoke(metadata.NewOutgoingContext(stream.Context(), headers), method, &request, &response)
			}
			if err != nil {
				return err
			}
			return stream.SendMsg(&response)
		}))
	listener := Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	go func() { _ = front.Serve(listener) }()
	t.Cleanup(func() {
		front.Stop()
		_ = behind.Close()
	})
	return listener.Addr().String()
}

func TestNamespaceTLSAndAPIKey(t *testing.T) {
	const key = "the-secret-key"
	address := Temporal(t).Address
	Check(t, exec.CommandContext(t.Context(), "temporal", "operator", "namespace", "create", "-n", "lab", "--address", address).Run())
	a, probes := NewAuthority(t), FreeAddress(t)
	env := []string{
		"TEMPORAL_ADDRESS=" + guarded(t, address, key, a), "TEMPORAL_NAMESPACE=lab", "PCSWEEP_STORE=.pcsweep/store", "TEMPORAL_TLS_SERVER_CA_CERT_PATH=" + a.CertFile,
		"TEMPORAL_TLS_CLIENT_CERT_PATH=" + a.CertFile, "TEMPORAL_TLS_CLIENT_KEY_PATH=" + a.KeyFile, "TEMPORAL_API_KEY=" + key,
	}
	newUser(t, env[:6]...).start("worker").exits(1).says("not allowed")
	newUser(t, append(env[:4:4], env[6])...).start("worker").says("cannot reach Temporal").signal(syscall.SIGTERM).exits(0)

	u := newUser(t, env...)
	Eventually(t, "the namespace", func() error {
		return exec.CommandContext(t.Context(), "temporal", "workflow", "list", "-n", "lab", "--address", address).Run()
	})
	worker := u.start("worker", "--slots", "3", "--listen", probes).says("worker ready")
	u.ok("run", u.write("s.yaml", toy+"seeds: 1\nparams: {epochs: 2, method: pcsinit, learning_rate: [0.01, 1e30]}")).says("search attributes are not registered")
	for path, wanted := range map[string][]string{
		"/healthz": {"ok"}, "/readyz": {"ok"},
		"/metrics": {"pcsweep_slots 3\n", "pcsweep_slots_busy 0\n", "pcsweep_store_errors_total 0\n", `status="diverged"`, `namespace="lab"`, "temporal_request_total",
			"pcsweep_slot_busy_seconds_total 0.", "pcsweep_slot_seconds_total ", "pcsweep_slot_wait", "pcsweep_aside 0\n"},
	} {
		for _, want := range wanted {
			if got := Must(fetch(t, "http://"+probes+path))(t); !strings.Contains(got, want) {
				t.Errorf("%s lacks %q:\n%.2000s", path, want, got)
			}
		}
	}
	if logs := worker.err.String(); strings.Contains(logs, key) || !strings.HasPrefix(logs, `{"time":`) {
		t.Errorf("the worker logged\n%s", logs)
	}
}
