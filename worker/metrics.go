package worker

import (
	"errors"
	"maps"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"go.temporal.io/sdk/client"
)

// Prometheus wants the same labels on every sample of a metric, and Temporal's
// tags vary. So each has all of these, and an empty one counts as absent.
var labels = []string{
	"namespace", "task_queue", "workflow_type", "activity_type", "operation", "worker_type", "poller_type",
	"status_code", "failure_reason", "status",
}

// Metrics collects Temporal's metrics and pcsweep's for Prometheus. Give it to
// the client as its MetricsHandler, and to the worker.
type Metrics struct {
	registry *prometheus.Registry
	tags     map[string]string
}

// NewMetrics returns an empty collection, but for the process's own metrics.
func NewMetrics() *Metrics {
	m := &Metrics{prometheus.NewRegistry(), map[string]string{}}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// WithTags implements client.MetricsHandler.
func (m *Metrics) WithTags(tags map[string]string) client.MetricsHandler {
	merged := maps.Clone(m.tags)
	maps.Copy(merged, tags)
	return &Metrics{m.registry, merged}
}

func (m *Metrics) values() []string {
	values := make([]string, len(labels))
	for i, label := range labels {
		values[i] = m.tags[label]
	}
	return values
}

// registered returns the collector that is already there under that name, if there is one.
func registered[T prometheus.Collector](m *Metrics, collector T) T {
	if taken, ok := errors.AsType[prometheus.AlreadyRegisteredError](m.registry.Register(collector)); ok {
		if earlier, ok := taken.ExistingCollector.(T); ok {
			return earlier
		}
	}
	return collector
}

type (
	counter struct{ prometheus.Counter }
	gauge   struct{ prometheus.Gauge }
	timer   struct{ prometheus.Observer }
)

func (c counter) Inc(n int64)          { c.Add(float64(n)) }
func (g gauge) Update(x float64)       { g.Set(x) }
func (t timer) Record(d time.Duration) { t.Observe(d.Seconds()) }

// Counter implements client.MetricsHandler.
func (m *Metrics) Counter(name string) client.MetricsCounter {
	return counter{registered(m, prometheus.NewCounterVec(prometheus.CounterOpts{Name: name + "_total", Help: name}, labels)).WithLabelValues(m.values()...)}
}

// Gauge implements client.MetricsHandler.
func (m *Metrics) Gauge(name string) client.MetricsGauge {
	return gauge{registered(m, prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: name}, labels)).WithLabelValues(m.values()...)}
}

// Timer implements client.MetricsHandler.
func (m *Metrics) Timer(name string) client.MetricsTimer {
	options := prometheus.HistogramOpts{Name: name + "_seconds", Help: name, Buckets: prometheus.ExponentialBuckets(0.005, 4, 11)}
	return timer{registered(m, prometheus.NewHistogramVec(options, labels)).WithLabelValues(m.values()...)}
}
