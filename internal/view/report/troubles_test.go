package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

func TestTroublesAreGroupedByCause(t *testing.T) {
	long := strings.Repeat("a long line ", 40)
	l := program(t, "seeds: 30\nparams: {x: [1, 2, 3, 4]}").SaveAll(func(tr sweep.Trial) *trial.Result {
		switch {
		case tr.Params["x"] == "1" && tr.Seed < 2:
			return &trial.Result{Status: trial.Diverged, Error: fmt.Sprint("accuracy was NaN at epoch ", tr.Seed)}
		case tr.Params["x"] == "2" || tr.Params["x"] == "3":
			lines := []string{"Traceback:", long, fmt.Sprint("ValueError: <b> bad seed ", tr.Seed)}
			return failed("exit status 1" + protocol.LogEnds + strings.Join(lines, protocol.LineBreak))
		}
		return scored(0.5)
	})
	troubles := l.Report().Troubles()
	if len(troubles) != 2 {
		t.Fatalf("got %+v", troubles)
	}
	crashed := troubles[0]
	wantCause := "exit status 1; its log ends:\n    Traceback:\n    " + long + "\n    ValueError: <b> bad seed 0"
	if crashed.Status != "failed" || crashed.Count != 60 || len(crashed.Trials) != 50 || crashed.Cause != wantCause {
		t.Errorf("got %+v", crashed)
	}
	diverged := troubles[1]
	second := diverged.Trials[1]
	if diverged.Status != "diverged" || diverged.Count != 2 || second.ID != l.Trials[1].ID || second.Config != "x 1" || second.Seed != 1 {
		t.Errorf("got %+v", diverged)
	}
	if text := l.Text(); !strings.Contains(text, wantCause) || strings.Count(text, "Traceback") != 1 {
		t.Errorf("the page should have the traceback once, and whole:\n%s", text)
	}
}
