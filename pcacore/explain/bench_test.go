package explain

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"testing"

	"github.com/pcsweep/pcsweep/internal/clock"
	"github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

var taskFile = flag.String("task", "", "a JSON file from bench/shap_speed.py for BenchmarkTask, whose values then replace it")

// timed reports processor time, which other work on the machine disturbs less, beside the estimate.
func timed(b *testing.B, e Explainer, n mlp.Network, rows mlp.Samples) (a *Attribution) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	b.ReportAllocs()
	began := clock.Now()
	for b.Loop() {
		a = testenv.Must(e.Explain(b.Context(), n, rows))(b)
	}
	b.ReportMetric(float64(clock.Now()-began)/1e6/float64(b.N), "cpu-ms/op")
	cost := e.Cost(Shape{Features: n[0].In, Classes: classesOf(n), Width: n[0].Out, HiddenLayers: len(n) - 2}, len(rows.X)/n[0].In)
	b.ReportMetric(1000*cost.Seconds, "estimated-ms")
	b.ReportMetric(cost.Bytes, "estimated-B")
	return a
}

// BenchmarkExplain uses the default budgets and 20 background rows, at the catalogue's shapes.
func BenchmarkExplain(b *testing.B) {
	for _, c := range []struct {
		name                string
		rows, p, r, classes int
	}{{"heart", 81, 44, 23, 2}, {"mnist", 4, 784, 331, 10}, {"cifar10", 4, 3072, 220, 10}} {
		rng := rand.New(rand.NewPCG(1, 1))
		n := network(rng, Shape{Features: c.p, Classes: c.classes, Width: c.r, HiddenLayers: 5})
		rows := mlp.Samples{X: gaussian(rng, c.rows*c.p, 1), Labels: make([]int32, c.rows)}
		for _, e := range []Explainer{SHAP{Background: gaussian(rng, 20*c.p, 1)}, Saliency{}, Permutation{}} {
			b.Run(fmt.Sprintf("%s/%T", c.name, e), func(b *testing.B) { timed(b, e, n, rows) })
		}
	}
}

func BenchmarkTask(b *testing.B) {
	if *taskFile == "" {
		b.Skip("bench/shap_speed.py runs this one")
	}
	var task struct {
		SHAP
		Network mlp.Network
		Rows    []float32
	}
	testenv.Check(b, json.Unmarshal(testenv.Must(os.ReadFile(*taskFile))(b), &task))
	a := timed(b, task.SHAP, task.Network, mlp.Samples{X: task.Rows})
	testenv.Check(b, os.WriteFile(*taskFile, testenv.Must(json.Marshal(a.Local))(b), 0o600))
}
