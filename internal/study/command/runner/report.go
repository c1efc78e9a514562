package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/command/metrics"
	"github.com/pcsweep/pcsweep/internal/trial"
)

func (t *attempt) logs() metrics.Logs { return metrics.FindLogs(t.work(), t.spec.Command.Metrics) }

func (t *attempt) readMetrics() ([]byte, error) {
	content, err := metrics.ReadFile(t.metricsFile())
	if err != nil {
		return nil, fmt.Errorf("$PCSWEEP_METRICS cannot be read: %w", err)
	}
	return content, nil
}

// record puts all that the program has reported into a result.
func (t *attempt) record(result *trial.Result, running bool) error {
	result.Values["train_seconds"] = t.spent().Seconds()
	content, err := t.readMetrics()
	if err != nil {
		return err
	}
	if running {
		content = metrics.WholeLines(content)
	}
	logged, err := t.logs().Read(running)
	if err != nil {
		return err
	}
	return metrics.Record(result, t.spec, metrics.Continued(t.earlier, append(metrics.Parse(content), logged...)))
}

func (t *attempt) readResult() error { return t.record(t.result, false) }

func (t *attempt) soFar() *trial.Result {
	result := &trial.Result{Values: map[string]any{}}
	_ = t.record(result, true) // the metric that ranks may be yet to come
	result.Status = trial.Running
	return result
}

// reportSigns changes whenever the program reports anything.
func (t *attempt) reportSigns() string {
	signs := list(t.metricsFile()).digest
	for _, path := range t.logs().Paths() {
		signs += list(path).digest
	}
	return signs
}

// live is what others have been told of a running trial.
type live struct {
	logged  int64
	signs   string
	savedAt time.Time // zero until a result so far has been saved
	epoch   int
}

// publish brings the stored log and curves up to date. What fails is tried again the next time.
func (t *attempt) publish(ctx context.Context) {
	if _, written := t.log.content(); written > t.live.logged && t.saveLog(ctx, false) == nil {
		t.live.logged = written
	}
	signs := t.reportSigns()
	if signs == t.live.signs && time.Since(t.live.savedAt) < repo.LiveInterval {
		return
	}
	result := t.soFar()
	if rows := len(result.EpochNumbers); rows > 0 && t.host.Reported != nil {
		t.live.epoch = int(result.EpochNumbers[rows-1])
		t.host.Reported(t.ID, t.live.epoch, result.Finite(t.spec.Metric))
	}
	if t.repo.SaveLive(ctx, t.ID, t.began, result) == nil {
		t.live.signs = signs
	}
	t.live.savedAt = time.Now()
}

func (t *attempt) dropLive(ctx context.Context) {
	if !t.live.savedAt.IsZero() {
		t.repo.DropLive(ctx, t.ID)
	}
}

func (t *attempt) saveLog(ctx context.Context, ended bool) error {
	log := repo.Log{Attempt: t.name}
	log.Output, log.Written = t.log.content()
	if ended {
		log.EndedIn = t.repo.Run.ID
	}
	return t.repo.SaveLog(ctx, t.ID, log)
}
