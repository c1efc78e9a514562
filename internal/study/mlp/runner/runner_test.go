package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/model"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// bench runs trials on one table, through a store of its own.
type bench struct {
	t      testing.TB
	device *gpu.Device // nil for the processor
	data   sweep.Data
	keys   string        // more lines of the sweep file
	every  time.Duration // between checkpoints
	runner *Runner
}

func newBench(t testing.TB, table *dataset.Table) *bench {
	l := repotest.New(t)
	b := &bench{t: t, data: sweep.Data{Hash: table.Hash(), OwnTest: table.TestFrom > 0}}
	b.runner = New(repotest.Workspace(t, l, repotest.Run(1, &sweep.Spec{}), b.data.Hash))
	Check(t, l.SaveTable(t.Context(), b.data.Hash, table))
	return b
}

func (b *bench) trial(params string) sweep.Trial {
	text := "datasets: [x.csv]\nparams: {" + params + "}\n" + b.keys
	b.runner.repo.Run.Spec = Must(sweep.Parse("s.yaml", []byte(text), sweep.Vocabulary{Studies: []sweep.Study{declared.Study.Study}}))(b.t)
	return b.runner.repo.Run.Spec.TrialsOf(b.data, slices.Collect(b.runner.repo.Run.Spec.Configs())[0])[0]
}

func (b *bench) attempt(ctx context.Context, params string, reached func(int, bool)) (*trial.Result, artifacts.Bundle, error) {
	t, r := b.trial(params), b.runner
	checkpoints := r.repo.Checkpoints(r.repo.Run.Spec.Lineage(t, declared.Epochs), t.ID, cmp.Or(b.every, time.Hour))
	checkpoints.Reached = reached
	if b.device == nil {
		return r.Run(ctx, t, checkpoints)
	}
	r.last = r.newAttempt(t)
	Check(b.t, r.last.load(context.WithoutCancel(ctx)))
	var o outcome
	err := r.RunTogether(ctx, b.device, &notedTurn{}, []repo.Assignment{{Trial: t, Checkpoints: checkpoints, Done: o.set}})
	return o.result, o.model, cmp.Or(err, o.failure)
}

func (b *bench) run(params string) (*trial.Result, artifacts.Bundle) {
	b.t.Helper()
	result, model, err := b.attempt(b.t.Context(), params, nil)
	Check(b.t, err)
	return result, model
}

// blobs has three classes, correlated features, a constant one and a few missing cells.
func blobs(rows, features int) *dataset.Table {
	rng, t := rand.New(rand.NewPCG(1, 2)), &dataset.Table{Classes: 3}
	for i := range rows {
		row, common := make([]float64, features), rng.NormFloat64()
		for j := 1; j < features; j++ {
			if row[j] = 100 + float64(j)*(common+rng.NormFloat64()); j%3 == i%3 {
				row[j] += 3 * float64(j)
			}
		}
		if i%17 == 0 {
			row[1] = math.NaN()
		}
		t.Rows, t.Labels = append(t.Rows, row), append(t.Labels, int32(i%3))
	}
	return t
}

// logitsOf scores raw rows as a user of the stored model would.
func logitsOf(t *testing.T, stored artifacts.Bundle, rows [][]float64) []float64 {
	m := Must(model.Decode(stored))(t)
	return widen(Must(m.Network.Logits(m.Standardise(rows)))(t), 1).RawMatrix().Data
}

// without returns a copy that lacks the values and lists whose names contain one of the parts.
func without(result *trial.Result, parts ...string) *trial.Result {
	unwanted := func(name string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	rest := *result
	rest.Values = maps.Clone(result.Values)
	rest.Epochs = maps.Clone(result.Epochs)
	maps.DeleteFunc(rest.Values, func(name string, _ any) bool { return unwanted(name) })
	maps.DeleteFunc(rest.Epochs, func(name string, _ []float64) bool { return unwanted(name) })
	return &rest
}

func TestFrozenThroughoutEqualsPCANN(t *testing.T) {
	b := newBench(t, blobs(150, 21))
	rapid.Check(t, func(rt *rapid.T) {
		b.keys = fmt.Sprintf("seeds: [%d]", rapid.IntRange(0, 3).Draw(rt, "seed"))
		shared := fmt.Sprintf(", epochs: 4, batch_size: %d, variance: %v, hidden_layers: %d, init: %s",
			rapid.IntRange(1, 120).Draw(rt, "batch"), rapid.Float64Range(0.1, 1).Draw(rt, "variance"),
			rapid.IntRange(0, 3).Draw(rt, "layers"), rapid.SampledFrom([]string{"he", "xavier", "orthogonal"}).Draw(rt, "init"))
		want, wantModel := b.run("method: pca-nn" + shared)
		got, gotModel := b.run(fmt.Sprint("method: pcsinit, freeze: ", rapid.IntRange(4, 9).Draw(rt, "freeze"), shared))
		if !reflect.DeepEqual(without(got, "seconds"), without(want, "seconds")) || !reflect.DeepEqual(gotModel, wantModel) {
			rt.Fatal("results or weights differ")
		}
		if thawed, _ := b.run("method: pcsinit, freeze: 3" + shared); thawed.Values["unfrozen_at"] != int64(3) || want.Values["unfrozen_at"] != nil ||
			!slices.Equal(thawed.Epochs["test_loss"][:3], want.Epochs["test_loss"][:3]) {
			rt.Fatal("a shorter freeze differs before it ends")
		}
	})
}

var (
	methods          = declared.Study.Params[0].Choices
	publishedMethods = declared.Study.Params[0].Default
)

func TestBitsDoNotDependOnWhatRanBefore(t *testing.T) {
	const rest = ", epochs: 3, freeze: 1, noise: 0.5"
	shared := newBench(t, blobs(60, 70))
	for _, method := range slices.Backward(methods) {
		shared.run("method: " + method + ", epochs: 1, variance: 0.5")
		got, gotModel := shared.run("method: " + method + rest)
		want, wantModel := newBench(t, blobs(60, 70)).run("method: " + method + rest)
		if !reflect.DeepEqual(without(got, "seconds"), without(want, "seconds")) || !reflect.DeepEqual(gotModel, wantModel) {
			t.Errorf("%s differs", method)
		}
	}
}

func TestTestRowsDoNotReachTheModel(t *testing.T) {
	plain, spoiled := blobs(90, 8), blobs(90, 8)
	plain.TestFrom, spoiled.TestFrom = 60, 60
	for i, row := range spoiled.Rows[60:] {
		row[0], row[1], row[2], spoiled.Labels[60+i] = 1e3, 1e3, math.NaN(), 0
	}
	for _, method := range methods {
		params := "method: " + method + ", epochs: 15, freeze: 14, freeze_rule: plateau"
		_, want := newBench(t, plain).run(params)
		_, got := newBench(t, spoiled).run(params)
		if got["data"] = want["data"]; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the model depends on the test rows", method)
		}
	}
}

func TestMethodsShareTheirUpperLayers(t *testing.T) {
	b := newBench(t, blobs(90, 8))
	var first mlp.Network
	for _, method := range methods {
		if declared.TraitsOf(method).Linear {
			continue
		}
		b.run("epochs: 1, method: " + method)
		if n := b.runner.last.network(); first == nil {
			first = n
		} else if !reflect.DeepEqual(n[1:], first[1:]) {
			t.Errorf("%s starts from other weights", method)
		}
	}
}

func TestEveryMethodLearnsAndFillsItsColumns(t *testing.T) {
	b := newBench(t, blobs(300, 12))
	b.keys = "split: {validation: 0.25}"
	for _, method := range methods {
		result, _ := b.run("epochs: 80, hidden_layers: 1, learning_rate: 0.01, method: " + method)
		for _, column := range study.WithValidation(declared.Study.Columns, b.runner.repo.Run.Spec.Split) {
			optional := []string{"subset_rows", "unfrozen_at", "pca_hardware", "note", "best_epoch"}
			if method == "linear" {
				optional = append(optional, "r", "variance_retained", "principal_angle_deg")
			}
			if _, score, _ := strings.Cut(column.Name, "_"); slices.Contains([]string{"rmse", "mae", "r2"}, score) {
				continue
			}
			if result.Values[column.Name] == nil && !slices.Contains(optional, column.Name) {
				t.Errorf("%s lacks %s", method, column.Name)
			}
		}
		if result.Values["test_accuracy"].(float64) < 0.85 || result.Values["validation_balanced_accuracy"].(float64) < 0.85 ||
			fmt.Sprint(result.Values["train_rows"], result.Values["validation_rows"], result.Values["test_rows"]) != "157 53 90" {
			t.Errorf("%s: %v", method, result.Values)
		}
	}
}

func TestSubsets(t *testing.T) {
	b := newBench(t, blobs(100, 200)) // 70 training rows
	const sub = "method: pcsinit-sub, epochs: 2, "
	small, smallModel := b.run(sub + "subset: 0.05")
	_, largerModel := b.run(sub + "subset: 0.1")
	if small.Values["subset_rows"] != small.Values["r"].(int64)+1 || !strings.Contains(small.Note, "grown") || !reflect.DeepEqual(smallModel, largerModel) {
		t.Errorf("small subsets of wide data should grow alike, with a note: %v", small.Values)
	}
	whole, _ := b.run(sub + "subset: 1")
	plain, _ := b.run("method: pcsinit, epochs: 2")
	near(t, "variance retained", []float64{whole.Values["variance_retained"].(float64)}, []float64{plain.Values["variance_retained"].(float64)}, 1e-6)
	if small.Values["variance_retained"].(float64) >= whole.Values["variance_retained"].(float64) {
		t.Error("a small subset keeps as much variance as all the rows")
	}

	b = newBench(t, blobs(100, 200))
	own, _ := b.run(sub + "subset: 0.1, rank_from: subset, variance: 1")
	repotest.Upload(t, b.runner.repo)
	stored := repotest.Records(t, b.runner.repo.Store, segment.Preparation)
	if own.Values["subset_rows"] != int64(7) || own.Values["r"] != int64(6) || len(stored) != 1 {
		t.Errorf("rank_from: subset gave %v, and stored %v", own.Values, stored)
	}
	if completed, _ := b.run(sub + "subset: 0.1, rank_from: subset, components: 20"); completed.Values["r"] != int64(20) || !strings.Contains(completed.Note, "completed") {
		t.Errorf("got %v", completed.Values)
	}
	if capped, _ := b.run("method: pcsinit, epochs: 1, components: 500"); capped.Values["r"] != int64(69) || !strings.Contains(capped.Note, "capped") {
		t.Errorf("got %v", capped.Values)
	}
}

func TestNoiseIsInTheDatasUnits(t *testing.T) {
	_, model := newBench(t, blobs(3000, 3)).run("method: raw-mlp, epochs: 1, noise: 7")
	near(t, "deviation of the constant column", model["deviation"].([]float64)[:1], []float64{7}, 0.4)
}

func TestBadTrials(t *testing.T) {
	result, model := newBench(t, blobs(60, 5)).run("method: pcsinit, learning_rate: 1e30")
	if !result.Is(trial.Diverged) || model != nil || len(result.Epochs["train_loss"]) != 1 || result.Values["test_accuracy"] != nil {
		t.Errorf("got %v", result)
	}
	constant := blobs(60, 2)
	for _, row := range constant.Rows {
		row[1] = 1
	}
	b := newBench(t, constant)
	_, _, err := b.attempt(t.Context(), "method: pcsinit-sub", nil)
	if _, own := errors.AsType[*study.Failure](err); !own {
		t.Errorf("constant features gave %v", err)
	}
}

func TestConditioningIdentities(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		features := rapid.IntRange(3, 40).Draw(rt, "features")
		b := newBench(t, blobs(rapid.IntRange(12, 60).Draw(rt, "rows"), features))
		method := rapid.SampledFrom(publishedMethods).Draw(rt, "method")
		result, _ := b.run(fmt.Sprintf("method: %s, epochs: 3, freeze: 1, learning_rate: 0.03, variance: %v, hidden_layers: %d, rank_from: %s, activation: %s",
			method, rapid.SampledFrom([]float64{0.1, 0.7, 0.95, 1}).Draw(rt, "variance"), rapid.IntRange(0, 3).Draw(rt, "layers"),
			rapid.SampledFrom([]string{"full", "subset"}).Draw(rt, "rank"), rapid.SampledFrom([]string{"relu", "leaky-relu"}).Draw(rt, "activation")))
		number := func(name string) float64 { return result.Values[name].(float64) }

		gains, bounds := result.Floats("noise_gain"), result.Floats("noise_bound")
		layers := len(b.runner.last.network())
		if method == "zca-mlp" {
			layers++
		}
		for i := range layers {
			if len(gains) != layers || !(gains[i] <= bounds[i]) || gains[0] == 0 && method == "pca-nn" {
				rt.Fatalf("gains %v under bounds %v", gains, bounds)
			}
		}
		if !b.runner.last.method.Random {
			wantGain := number("variance_retained") * float64(features) / float64(result.Values["r"].(int64))
			if !(number("condition_projected") <= number("condition_raw")) || math.Abs(number("first_norm_start")-1) > 1e-6 ||
				math.Abs(number("snr_gain")/wantGain-1) > 1e-5 {
				rt.Fatalf("got %v", result.Values)
			}
		}
		if method == "pca-nn" && (number("first_norm_end") != number("first_norm_start") || gains[0] > 1+1e-6 || number("principal_angle_deg") != 0) {
			rt.Fatalf("a frozen layer moved, or magnified noise: %v", result.Values)
		}
	})
}

// WᵀW = I makes white noise stay white, with its variance, after the first layer.
func TestProjectedNoiseStaysWhite(t *testing.T) {
	b := newBench(t, blobs(200, 12))
	for _, method := range []string{"pcsinit", "pcsinit-sub"} {
		b.run("epochs: 1, components: 4, method: " + method)
		const sigma = 3
		noise := pca.Rows{N: 20000, P: 12, Read: func(i int, dst []float64) {
			clear(dst)
			seeded(0).addNoise(i, sigma, dst)
		}}
		covariance := pca.ProjectedCovariance(noise, b.runner.last.network()[0].Matrix())
		for i := range 4 {
			for j := range 4 {
				want := map[bool]float64{true: sigma * sigma}[i == j]
				near(t, "covariance", []float64{covariance.At(i, j)}, []float64{want}, 4*sigma*sigma*math.Sqrt(2.0/20000))
			}
		}
	}
}

func TestInterruptionsChangeNoBit(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		params := fmt.Sprintf("method: %s, freeze: %d, freeze_rule: %s, reset_adam: %v, learning_rate: %s, batch_size: 16, hidden_layers: 2, epochs: ",
			rapid.SampledFrom(methods).Draw(rt, "method"), rapid.IntRange(0, 20).Draw(rt, "freeze"), rapid.SampledFrom([]string{"fixed", "plateau"}).Draw(rt, "rule"),
			rapid.Bool().Draw(rt, "reset"), rapid.SampledFrom([]string{"1e-6", "0.01"}).Draw(rt, "rate"))
		params = rapid.SampledFrom([]string{
			"", "", "dropout: 0.3, ", "precision: bf16, ", "optimizer: sgd, weight_decay: 0.01, ", "schedule: cosine, schedule_epochs: 12, class_weight: balanced, ",
		}).Draw(rt, "training") + "kernel_features: 32, ae_epochs: 3, " + params
		want, wantModel := newBench(t, blobs(60, 19)).run(params + "16")

		// Shorter trials are stopped, and the longer one goes on from where they were.
		b, trained := newBench(t, blobs(60, 19)), 0
		for _, stop := range slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.SampledFrom([]int{2, 4, 7, 9, 11, 13}), 1, 3, rapid.ID).Draw(rt, "stops"))) {
			ctx, cancel := context.WithCancel(t.Context())
			_, _, err := b.attempt(ctx, params+"15", func(epoch int, _ bool) {
				if trained++; epoch >= stop-1 {
					cancel()
				}
			})
			if cancel(); !errors.Is(err, context.Canceled) {
				rt.Fatalf("got %v after %d epochs", err, trained)
			}
		}
		got, gotModel, err := b.attempt(t.Context(), params+"16", func(int, bool) { trained++ })
		if err != nil || trained != 16 || !reflect.DeepEqual(without(got, "seconds"), without(want, "seconds")) || !reflect.DeepEqual(gotModel, wantModel) {
			rt.Fatalf("%v, %d epochs trained in all\n%v\n%v", err, trained, got.Values, want.Values)
		}
		if !slices.IsSorted(got.Epochs["train_seconds"]) {
			rt.Fatal("the clock started again")
		}
	})
}

func TestCheckpointsThatCannotServe(t *testing.T) {
	b := newBench(t, blobs(60, 9))
	b.every = time.Nanosecond
	b.run("method: pcsinit, epochs: 9")
	repotest.Upload(t, b.runner.repo)
	store := b.runner.repo.Store
	folder := "checkpoints/" + Must(store.List(t.Context(), "checkpoints"))(t)[0]
	names := Must(store.List(t.Context(), strings.TrimSuffix(folder, "/")))(t)
	if len(names) != 1 || !strings.HasPrefix(names[0], "000000008-") {
		t.Fatalf("kept %v, want only the last", names)
	}
	b.every = time.Hour
	epochsOf := func(params string) (trained int) {
		_, _, err := b.attempt(t.Context(), params, func(int, bool) { trained++ })
		Check(t, err)
		return trained
	}
	got := []int{epochsOf("method: pcsinit, epochs: 10"), epochsOf("method: pcsinit, epochs: 5"), epochsOf("method: pcsinit, epochs: 10, freeze: 3")}
	Check(t, store.Put(t.Context(), folder+names[0], strings.NewReader("spoilt"), 6))
	if got = append(got, epochsOf("method: pcsinit, epochs: 10")); !slices.Equal(got, []int{2, 5, 10, 10}) {
		t.Errorf("a longer, a shorter, another and a damaged trial trained %v epochs", got)
	}
}
