//go:build unix && !noserver

package e2e

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/pcsweep/pcsweep/artifacts"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// inFrontOfMinIO returns the setting for a proxy that shows each request to a function, which may answer it instead.
func inFrontOfMinIO(t *testing.T, intercept func(w http.ResponseWriter, r *http.Request, body string) (answered bool)) string {
	proxy := httputil.NewSingleHostReverseProxy(Must(url.Parse(os.Getenv("AWS_ENDPOINT_URL")))(t))
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // its sender may have been killed
		r.Body = io.NopCloser(bytes.NewReader(body))
		if !intercept(w, r, string(body)) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return "AWS_ENDPOINT_URL=" + server.URL
}

// moment is a request at which the worker is killed, before the store gets it.
type moment struct{ name, method, folder string }

func TestKillsBetweenTheStepsOfAWrite(t *testing.T) {
	location := "s3://" + MinIO(t)
	address := Temporal(t).Address
	var awaited atomic.Pointer[moment]
	reached := make(chan struct{}, 1)
	endpoint := inFrontOfMinIO(t, func(_ http.ResponseWriter, r *http.Request, body string) bool {
		m := awaited.Load()
		if m == nil || r.Method != m.method || !strings.Contains(r.URL.Path+body, m.folder) {
			return false
		}
		select {
		case reached <- struct{}{}:
		default:
		}
		<-r.Context().Done()
		return true
	})
	u := newUser(t, "TEMPORAL_ADDRESS="+address, "PCSWEEP_STORE="+location)
	machine := newUser(t, "TEMPORAL_ADDRESS="+address, "PCSWEEP_STORE="+location, endpoint)

	seeds := 0
	for _, m := range []moment{
		{"a segment is stored, and not in the index", http.MethodPut, "/index/"},
		{"a segment is in the index, and not in the journal", http.MethodPut, "/journal/"},
		{"the index is compacted, and its old files are still there", http.MethodPost, "<Key>index/"},
	} {
		awaited.Store(&m)
		worker := machine.start("worker", "--slots", "2")
		for killed := false; !killed; seeds++ {
			run := u.start("run", u.write("s.yaml", mixed(seeds, seeds)), "--json")
			select {
			case <-run.exited: // the index is too small so far
			case <-reached:
				<-worker.signal(syscall.SIGKILL).exited
				killed = true
				awaited.Store(nil)
				worker = machine.start("worker", "--slots", "2")
			}
			if s := decode[state](run.exits(0)); s.Trials.Computed != 48 || seeds > 20 {
				t.Fatalf("waiting until %s, seed %d gave %+v", m.name, seeds, s)
			}
		}
		worker.signal(syscall.SIGTERM).exits(0)
		select {
		case <-reached: // by a second request of the killed worker
		default:
		}
	}
	machine.start("worker")
	u.runs(0, 48*seeds, u.write("s.yaml", mixed(0, seeds-1)))
	u.ok("store", "check")
	checkAgainstCalmRun(t, u, Must(artifacts.Open(location))(t), seeds)
}

func TestAStoreWithoutConditionalWrites(t *testing.T) {
	location := "s3://" + MinIO(t)
	endpoint := inFrontOfMinIO(t, func(w http.ResponseWriter, r *http.Request, _ string) bool {
		conditional := r.Header.Get("If-None-Match")+r.Header.Get("If-Match") != ""
		if conditional {
			t.Errorf("%s %s is conditional", r.Method, r.URL)
			w.WriteHeader(http.StatusNotImplemented)
		}
		return conditional
	})
	u := newUser(t, "PCSWEEP_STORE="+location, endpoint)
	u.write("s.yaml", toy+"seeds: 2\nsearch: {stopping: {min_epochs: 1}}\nexplain: {rows: 2}\nparams: {epochs: 3, freeze: 0}")
	u.runs(12, 0, "s.yaml")
	u.ok("explain", "s", "--explainer", "saliency")
	u.ok("store", "check")
	u.ok("remove", "s", "--yes")
}
