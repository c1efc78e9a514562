//go:build linux && !noserver

package e2e

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// dialAs opens a socket that the kernel lists as an account's.
func dialAs(ctx context.Context, account int, address string) (conn net.Conn, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // and never unlocked, so that the thread ends with this goroutine
		_, _, _ = syscall.RawSyscall(syscall.SYS_SETFSUID, uintptr(account), 0, 0)
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", address)
	}()
	<-done
	return conn, err
}

// listening returns the addresses on which a process listens, which must all be on loopback.
func listening(p *process) (addresses []string) {
	var sockets []string
	for _, file := range Must(filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.cmd.Process.Pid)))(p.t) {
		target, _ := os.Readlink(file)
		sockets = append(sockets, target)
	}
	for line := range strings.Lines(TextOf(p.t, "/proc/net/tcp")) {
		const local, state, inode, listens = 1, 3, 9, "0A"
		if fields := strings.Fields(line); fields[state] == listens && slices.Contains(sockets, "socket:["+fields[inode]+"]") {
			port := Must(strconv.ParseUint(strings.TrimPrefix(fields[local], "0100007F:"), 16, 16))(p.t)
			addresses = append(addresses, fmt.Sprint("127.0.0.1:", port))
		}
	}
	return addresses
}

func TestOnlyTheOwnerMayUseTheEmbeddedServer(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	if os.Geteuid() != 0 {
		t.Skip("needs root, to connect as another account")
	}
	up := u.start("up").says("Ready")
	var server struct{ Address, UI string }
	Check(t, json.Unmarshal([]byte(TextOf(t, u.path(".pcsweep/server.json"))), &server))

	// served returns the server's ports that answer an account, through gRPC or through the UI's API.
	served := func(account int) (ports []string) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		for _, address := range listening(up) {
			dial := func(ctx context.Context, _ string) (net.Conn, error) { return dialAs(ctx, account, address) }
			connection := Must(grpc.NewClient(address, grpc.WithContextDialer(dial), grpc.WithTransportCredentials(insecure.NewCredentials())))(t)
			_, err := workflowservice.NewWorkflowServiceClient(connection).DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: "default"})
			if code := status.Code(err); code != codes.PermissionDenied && code != codes.Unavailable {
				ports = append(ports, address)
			}
			Check(t, connection.Close())

			browser := http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx, "") }}}
			request := Must(http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/api/v1/namespaces/default", nil))(t)
			if response, err := browser.Do(request); err == nil {
				if response.StatusCode != http.StatusForbidden && response.StatusCode != http.StatusUnauthorized { // the dashboard wants its token
					ports = append(ports, address)
				}
				Check(t, response.Body.Close())
			}
		}
		return ports
	}
	if ports := served(0); !slices.Contains(ports, server.Address) || !slices.Contains(ports, strings.TrimPrefix(server.UI, "http://")) {
		t.Errorf("the owner is served only by %q", ports)
	}
	const nobody = 65534
	if ports := served(nobody); ports != nil {
		t.Errorf("another account is served by %q, where the server is %+v", ports, server)
	}
}

func TestSchedulesSurviveANewSchemaOfTemporal(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	up := u.start("up").says("Ready")
	u.ok("schedule", "create", u.write("s.yaml", toy+"seeds: 1\nparams: {epochs: 1}"), "--cron", "@yearly")
	u.tick(1)
	up.signal(syscall.SIGTERM).exits(0)

	// This turns the database into one of an earlier schema, which lacks a table and a column, and has others.
	current := Must(filepath.Glob(u.path(".pcsweep/temporal/schema-*.db")))(t)[0]
	earlier := filepath.Join(t.TempDir(), "schema-0.1-0.1.db")
	Check(t, os.Rename(current, earlier))
	for _, suffix := range []string{"-wal", "-shm"} {
		_ = os.Rename(current+suffix, earlier+suffix) // a clean end leaves none
	}
	db := Must(sql.Open("sqlite", earlier))(t)
	Must(db.ExecContext(t.Context(), `DROP TABLE nexus_endpoints; CREATE TABLE retired (x);
ALTER TABLE executions ADD COLUMN retired; DROP INDEX by_history_size_bytes; ALTER TABLE executions_visibility DROP COLUMN history_size_bytes`))(t)
	Check(t, db.Close())
	Check(t, os.Rename(earlier, filepath.Join(filepath.Dir(current), filepath.Base(earlier))))

	u.start("up").says("Ready")
	if s := u.tick(2); s.Trials.Reused != 6 || !strings.Contains(u.ok("schedule", "list").out.String(), "@yearly") {
		t.Errorf("got %+v", s)
	}
}
