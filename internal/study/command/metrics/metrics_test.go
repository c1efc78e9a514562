package metrics

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/trial"
)

func TestNumberedLinesSurviveAnyPreemption(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const epochs = 8
		report := func(from, to int) (text []byte) {
			for epoch := from + 1; epoch <= to; epoch++ {
				text = fmt.Appendf(text, "{\"epoch\": %d, \"loss\": %[1]d}\n", epoch)
			}
			if to == epochs {
				text = append(text, "{\"test\": 1}\n"...)
			}
			return text
		}
		var kept []Line
		done := 0
		for range rapid.IntRange(1, 4).Draw(t, "preemptions") {
			saved := rapid.IntRange(done, epochs).Draw(t, "saved")
			all := report(done, epochs)
			content := all[:rapid.IntRange(len(report(done, saved)), len(all)).Draw(t, "written")]
			settled := rapid.IntRange(0, len(content)).Draw(t, "settled")
			if done < epochs {
				kept, done = Continued(kept, Checkpointed(content, settled)), saved
			}
		}
		got, want := Continued(kept, Parse(report(done, epochs))), Parse(report(0, epochs))
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got %v", got)
		}
	})
}

func TestOutputIsMatchedHoweverItIsSplit(t *testing.T) {
	const output = "loss=loss\n\x1b[32mEpoch 1\x1b[0m loss=tensor(0.5), acc=93%\r\nbar\rEpoch 2 loss=1e-3.\nloss=nan"
	const want = `{"acc": 93, "epoch": 1, "loss": 0.5}
{"epoch": 2, "loss": 0.001}
{"loss": NaN}
`
	rapid.Check(t, func(t *rapid.T) {
		var got bytes.Buffer
		m := NewMatcher([]string{`loss=(?P<loss>\S+)`, `acc=(?P<acc>\S+)`, `Epoch (?P<epoch>\d+)`}, &got)
		for rest := output; rest != ""; {
			size := rapid.IntRange(1, len(rest)).Draw(t, "size")
			Must(m.Write([]byte(rest[:size])))(t)
			rest = rest[size:]
		}
		Check(t, m.Close())
		if got.String() != want {
			t.Fatalf("got %s", &got)
		}
	})
}

func TestNoSideMetricSpoilsAResult(t *testing.T) {
	spec := &sweep.Spec{Metric: "loss", Command: &sweep.Command{}, Axes: []sweep.Axis{{Param: sweep.Param{Name: "lr"}}}}
	names := rapid.OneOf(rapid.SampledFrom([]string{"lr", "status", "epoch", "step", "", "loss_mean", "epochs.a", "a b"}), rapid.StringMatching(`[A-Z/é 1]{1,4}`))
	values := rapid.SampledFrom([]string{"NaN", "-Infinity", "1e999", "true", "null", `"text"`, `""`, "[1, [NaN]]", `{"a": {}}`, "0.5"})
	rapid.Check(t, func(t *rapid.T) {
		var content []byte
		for range rapid.IntRange(1, 5).Draw(t, "lines") {
			content = fmt.Appendf(content, "{\"loss\": 2, %q: %s}\n", names.Draw(t, "name"), values.Draw(t, "value"))
		}
		result := &trial.Result{Values: map[string]any{}}
		Check(t, Record(result, spec, Parse(append(content, `{"cut sho`...))))
		if !result.Is(trial.OK) || result.Values["loss"] != 2.0 || result.Values["lr"] != nil || result.Values["status"] != nil {
			t.Fatalf("got %+v", result)
		}
	})
}

func TestATableAsLoggersWriteIt(t *testing.T) {
	dir := t.TempDir()
	Check(t, os.MkdirAll(filepath.Join(dir, "logs", "version_0"), 0o700))
	const table = "\ufeff,epoch, loss,phase\r\n0,0,,train\r\n,epoch, loss,phase\r\n1,0,0.5,\"a, b\"\r\n2,1,0.2"
	Check(t, os.WriteFile(filepath.Join(dir, "logs", "version_0", "metrics.csv"), []byte(table), 0o600))
	const whole = `{"epoch": 0, "phase": "train"}
{"epoch": 0, "loss": 0.5, "phase": "a, b"}
`
	for running, want := range map[bool]string{true: whole, false: whole + `{"epoch": 1, "loss": 0.2}` + "\n"} {
		if got := Format(Must(FindLogs(dir, sweep.MetricSources{CSV: "logs"}).Read(running))(t)...); string(got) != want {
			t.Errorf("got %s", got)
		}
	}
}

func TestATableMayHaveAnySeparator(t *testing.T) {
	for _, table := range []string{"a,b\r1,2\r", "a;b\n1;2", "a\tb\r\r\n1\t2\r\r\n"} {
		path := filepath.Join(t.TempDir(), "log")
		Check(t, os.WriteFile(path, []byte(table), 0o600))
		if got := Format(Must(readTable(path, false))(t)...); string(got) != `{"a": 1, "b": 2}`+"\n" {
			t.Errorf("%q gave %s", table, got)
		}
	}
}

func TestEventFilesOfARealWriter(t *testing.T) {
	write := exec.CommandContext(t.Context(), PythonFrom(t, "PCSWEEP_LIBRARIES_PYTHON", "tensorboardX"), "-c", `
from tensorboardX import SummaryWriter
for part, scale in ("train", 1), ("validation", 2):
    with SummaryWriter("runs/" + part) as writer:
        writer.add_text("note", "no number")
        for step in 10, 20:
            writer.add_scalar("loss", scale / step, step)`)
	write.Dir = t.TempDir()
	Must(write.Output())(t)
	logs := FindLogs(write.Dir, sweep.MetricSources{TensorBoard: "runs/"})
	const first = `{"epoch": 10, "train/loss": 0.1, "validation/loss": 0.2}` + "\n"
	if got := Format(Must(logs.Read(false))(t)...); string(got) != first+`{"epoch": 20, "train/loss": 0.05, "validation/loss": 0.1}`+"\n" {
		t.Errorf("got %s", got)
	}
	for _, path := range logs.Paths() { // as while the last event is being written
		Check(t, os.Truncate(path, Must(os.Stat(path))(t).Size()-5))
	}
	if got := Format(Must(logs.Read(true))(t)...); string(got) != first {
		t.Errorf("got %s", got)
	}
}

func TestMetricsPrintedOnSeveralLinesShareTheirEpoch(t *testing.T) {
	spec := &sweep.Spec{Metric: "loss", Goal: sweep.Min, Command: &sweep.Command{Metrics: sweep.MetricSources{Stdout: []string{"any"}}}}
	var content []byte
	for epoch, loss := range []float64{0.5, 0.2, 0.4} {
		content = fmt.Appendf(content, "{\"before\": %d}\n{\"loss\": %v}\n{\"after\": %[1]d}\n", epoch+1, loss)
	}
	result := &trial.Result{Values: map[string]any{}}
	Check(t, Record(result, spec, Parse(content)))
	result.TakeBest("loss", spec.Loss)
	if got := fmt.Sprint(result.Values); got != "map[after:2 before:2 best_epoch:2 loss:0.2]" {
		t.Errorf("got %s", got)
	}
}
