package worker_test

import (
	"context"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// emptyLabel is one that Prometheus takes to be absent.
var emptyLabel = regexp.MustCompile(`\w+="",?`)

// scrape returns each sample's value by its name and labels, such as `tasks_total{status="ok"}`.
func (s *served) scrape() map[string]float64 {
	s.t.Helper()
	answer := s.request(http.MethodGet, "/metrics")
	if answer.Code != http.StatusOK {
		s.t.Fatalf("/metrics answered %d %s", answer.Code, answer.Body)
	}
	samples := map[string]float64{}
	tidy := strings.NewReplacer(",}", "}", "{}", "")
	for line := range strings.Lines(answer.Body.String()) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		space := strings.LastIndexByte(line, ' ')
		name := tidy.Replace(emptyLabel.ReplaceAllString(line[:space], ""))
		samples[name] = Must(strconv.ParseFloat(strings.TrimSpace(line[space:]), 64))(s.t)
	}
	return samples
}

func (s *served) hasSamples(want map[string]float64) {
	s.t.Helper()
	samples := s.scrape()
	for name, value := range want {
		if got, ok := samples[name]; !ok {
			s.t.Errorf("there is no sample %s", name)
		} else if got != value {
			s.t.Errorf("%s is %v, want %v", name, got, value)
		}
	}
}

func TestMetricsShowTheWorkersCapacity(t *testing.T) {
	serve(t).hasSamples(map[string]float64{
		"pcsweep_slots":               3,
		"pcsweep_slots_busy":          0,
		"pcsweep_memory_budget_bytes": 64 << 20,
		"pcsweep_store_errors_total":  0,
	})
}

func TestMetricsCoverTemporalAndTheProcess(t *testing.T) {
	samples := serve(t).scrape()
	const requests = `temporal_request_total{activity_type="none",namespace="default",operation="DescribeNamespace",task_queue="pcsweep-control:2",worker_type="none",workflow_type="none"}`
	for _, name := range []string{requests, "go_goroutines"} {
		if samples[name] < 1 {
			t.Errorf("%s is not counted in %v", name, samples)
		}
	}
}

// Each probe of readiness reads the store once.
func TestOnlyFaultsCountAsStoreErrors(t *testing.T) {
	s := serve(t)
	for _, harmless := range []error{artifacts.ErrNotFound, context.Canceled} {
		s.store.failWith(harmless)
		s.request(http.MethodGet, "/readyz")
	}
	s.hasSamples(map[string]float64{"pcsweep_store_errors_total": 0})

	s.store.failWith(errAway)
	s.request(http.MethodGet, "/readyz")
	s.request(http.MethodGet, "/readyz")
	s.hasSamples(map[string]float64{"pcsweep_store_errors_total": 2})
}

func TestEachKindOfMetricIsExported(t *testing.T) {
	s := serve(t)
	s.metrics.Counter("tasks").Inc(2)
	s.metrics.Counter("tasks").Inc(3)
	s.metrics.Gauge("depth").Update(9)
	s.metrics.Gauge("depth").Update(4)
	s.metrics.Timer("wait").Record(250 * time.Millisecond)
	s.metrics.Timer("wait").Record(2 * time.Second)
	s.hasSamples(map[string]float64{
		"tasks_total":                    5,
		"depth":                          4,
		"wait_seconds_count":             2,
		"wait_seconds_sum":               2.25,
		`wait_seconds_bucket{le="0.32"}`: 1,
	})
}

// Temporal gives one metric different tags at different times, which Prometheus alone would refuse.
func TestTagsBecomeLabels(t *testing.T) {
	s := serve(t)
	parent := s.metrics.WithTags(map[string]string{"namespace": "lab", "status": "ok"})
	child := parent.WithTags(map[string]string{"status": "failed", "task_queue": "q", "unknown": "dropped"})
	child.Counter("tasks").Inc(1)
	parent.Counter("tasks").Inc(2)
	s.metrics.Counter("tasks").Inc(3)
	s.hasSamples(map[string]float64{
		`tasks_total{namespace="lab",status="failed",task_queue="q"}`: 1,
		`tasks_total{namespace="lab",status="ok"}`:                    2,
		"tasks_total": 3,
	})
}
