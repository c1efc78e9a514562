package worker

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.temporal.io/sdk/client"

	"github.com/pcsweep/pcsweep/artifacts"
)

const probeTimeout = 3 * time.Second

// Handler serves /healthz, /readyz and /metrics. A worker is healthy unless it has
// lost a GPU, since no restart would bring Temporal or the store back; it is
// ready while both answer and it is not draining.
func (w *Worker) Handler(m *Metrics) http.Handler {
	for name, value := range map[string]func() int64{
		"pcsweep_slots":               func() int64 { return int64(w.Options.Slots) },
		"pcsweep_slots_busy":          w.activities.BusySlots,
		"pcsweep_memory_budget_bytes": func() int64 { return w.Options.Memory },
	} {
		registered(m, prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: name}, func() float64 { return float64(value()) }))
	}
	registered(m, prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "pcsweep_store_errors_total", Help: "Failed requests to the store"},
		func() float64 { return float64(w.store.errors.Load()) }))

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	for route, check := range map[string]func(context.Context) error{"GET /healthz": w.healthy, "GET /readyz": w.ready} {
		mux.HandleFunc(route, func(out http.ResponseWriter, r *http.Request) {
			if err := check(r.Context()); err != nil {
				http.Error(out, err.Error(), http.StatusServiceUnavailable)
				return
			}
			fmt.Fprintln(out, "ok")
		})
	}
	return mux
}

func (w *Worker) healthy(context.Context) error {
	if lost := w.lost.Load(); lost != nil {
		return *lost
	}
	return nil
}

func (w *Worker) ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if w.stopping.Load() {
		return errors.New("draining")
	}
	if _, err := w.client.CheckHealth(ctx, &client.CheckHealthRequest{}); err != nil {
		return fmt.Errorf("temporal: %w", err)
	}
	identity, _, err := w.store.Get(ctx, artifacts.StoreKey)
	if err != nil {
		return fmt.Errorf("store: %w", err)
	}
	return identity.Close()
}
