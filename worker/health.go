package worker

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pcsweep/pcsweep/internal/repo"
)

const probeTimeout = 3 * time.Second

// Handler serves /healthz, /readyz and /metrics. A worker is healthy unless it has
// lost a GPU, since no restart would bring Temporal or the store back; it is
// ready while both answer, and it is neither draining nor has stepped aside.
func (w *Worker) Handler(m *Metrics) http.Handler {
	for name, value := range map[string]func() int64{
		"pcsweep_slots":               func() int64 { return int64(w.Options.Slots) },
		"pcsweep_slots_busy":          w.activities.BusySlots,
		"pcsweep_aside":               func() int64 { return int64(min(len(w.host.member.Self().Trouble), 1)) },
		"pcsweep_memory_budget_bytes": func() int64 { return w.Options.Memory },
	} {
		registered(m, prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: name}, func() float64 { return float64(value()) }))
	}
	started := time.Now()
	for name, value := range map[string]func() float64{
		"pcsweep_store_errors_total":      func() float64 { return float64(w.store.errors.Load()) },
		"pcsweep_slot_busy_seconds_total": w.activities.BusySeconds,
		"pcsweep_slot_seconds_total":      func() float64 { return float64(w.Options.Slots) * time.Since(started).Seconds() },
	} {
		registered(m, prometheus.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: name}, value))
	}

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
	if trouble := w.host.member.Self().Trouble; trouble != "" {
		return errors.New(trouble)
	}
	if err := w.host.member.Check(ctx); err != nil {
		return fmt.Errorf("temporal: %w", err)
	}
	if _, err := (&repo.Repo{Store: w.store}).StoredID(ctx); err != nil {
		return fmt.Errorf("store: %w", err)
	}
	return nil
}
