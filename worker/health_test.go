package worker_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"go.temporal.io/sdk/client"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/worker"
)

// served is a running worker with its routes, and all that it depends on.
type served struct {
	t       *testing.T
	cluster *cluster
	store   *flakyStore
	metrics *worker.Metrics
	worker  *worker.Worker
	handler http.Handler
}

func serve(t *testing.T) *served {
	s := &served{t: t, cluster: newCluster(t), store: newStore(t), metrics: worker.NewMetrics()}
	connection := s.cluster.dial(t, client.Options{MetricsHandler: s.metrics})
	s.worker = start(t, connection, worker.Options{Store: s.store, Slots: 3, Memory: 64 << 20})
	s.handler = s.worker.Handler(s.metrics)
	return s
}

func (s *served) request(method, route string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	s.handler.ServeHTTP(answer, httptest.NewRequestWithContext(s.t.Context(), method, route, nil))
	return answer
}

// answers checks a route's status, and the start of its text.
func (s *served) answers(route string, code int, text string) {
	s.t.Helper()
	answer := s.request(http.MethodGet, route)
	if answer.Code != code || !strings.HasPrefix(answer.Body.String(), text) {
		s.t.Errorf("%s answered %d %q, want %d %q", route, answer.Code, answer.Body, code, text)
	}
}

// A restart would not bring the store back, so the worker stays healthy.
func TestAWorkerIsNotReadyWhileItsStoreIsAway(t *testing.T) {
	s := serve(t)
	s.answers("/readyz", http.StatusOK, "ok")

	s.store.failWith(errAway)
	s.answers("/readyz", http.StatusServiceUnavailable, "store: ")
	s.answers("/healthz", http.StatusOK, "ok")

	s.store.mend()
	Eventually(t, "the worker to be ready", func() error {
		if answer := s.request(http.MethodGet, "/readyz"); answer.Code != http.StatusOK {
			return errors.New(answer.Body.String())
		}
		return nil
	})
}

func TestAWorkerIsNotReadyWhileTemporalIsAway(t *testing.T) {
	s := serve(t)
	s.cluster.away.Store(true)
	s.answers("/readyz", http.StatusServiceUnavailable, "temporal: ")
	s.answers("/healthz", http.StatusOK, "ok")

	s.cluster.away.Store(false)
	s.answers("/readyz", http.StatusOK, "ok")
}

// Kubernetes would kill an unhealthy worker before it had handed its work back.
func TestADrainingWorkerIsHealthyAndNotReady(t *testing.T) {
	s := serve(t)
	s.worker.Stop()
	s.answers("/readyz", http.StatusServiceUnavailable, "draining")
	s.answers("/healthz", http.StatusOK, "ok")
}

func TestNothingElseIsServed(t *testing.T) {
	s := serve(t)
	s.answers("/", http.StatusNotFound, "")
	if code := s.request(http.MethodPost, "/readyz").Code; code != http.StatusMethodNotAllowed {
		t.Errorf("a POST got %d", code)
	}
}
