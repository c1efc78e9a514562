package gpu

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/standin"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// The tests of this file need the stand-in's faults and counters.

func heart(seed int64) Trial {
	return problem(seed, []int{186, 81}, mlp.Linear, 44, 23, 23, 23, 23, 23, 23, 2)
}

func TestEveryBarrierIsMissedWhenRemoved(t *testing.T) {
	driver := standin.Load(t)
	trial := problem(1, []int{300, 20}, mlp.Linear, 40, 9, 3)
	trial.Options.BatchSize, trial.Options.Freeze = 300, 1
	conforms := func(skipped int) bool {
		driver.Set("skipped_barrier", skipped)
		return !slices.ContainsFunc([]int{0, 1, 2}, func(order int) bool {
			driver.Set("order", order)
			d := open(t)
			defer d.Close()
			return compare(t, d, []Trial{trial}, nil) != nil
		})
	}
	if driver.Get("barriers") == 0 || !conforms(0) {
		t.Fatal("the source has no barrier, or does not conform with all of them")
	}
	for barrier := 1; barrier <= driver.Get("barriers"); barrier++ {
		if conforms(barrier) {
			t.Errorf("barrier %d can be removed unnoticed", barrier)
		}
	}
}

// count returns how far some of the stand-in's counters move while a pack trains.
func count(t *testing.T, driver *standin.Driver, trials []Trial, names ...string) (counts []int) {
	p := Must(open(t).Load(trials))(t)
	defer p.Close()
	for _, name := range names {
		driver.Set(name, 0)
	}
	for !p.Finished(0) {
		Must(p.Advance(t.Context()))(t)
	}
	for _, name := range names {
		counts = append(counts, driver.Get(name))
	}
	return counts
}

func TestALaunchServesTheWholePack(t *testing.T) {
	driver := standin.Load(t)
	wide := problem(1, []int{64}, mlp.Linear, 3000, 70, 2)
	for name, trial := range map[string]Trial{"small": heart(1), "wide": wide} {
		trial.Options.Freeze = 1
		four := slices.Repeat([]Trial{trial}, 4)
		for i := range four {
			four[i].Seed = int64(i)
		}
		one, many := count(t, driver, four[:1], "launches", "copies"), count(t, driver, four, "launches", "copies")
		if !slices.Equal(one, many) {
			t.Errorf("%s: launches and copies are %v for one trial and %v for four", name, one, many)
		}
	}
}

func TestNoStepCopiesOrLaunches(t *testing.T) {
	driver, trial := standin.Load(t), heart(1)
	few := count(t, driver, []Trial{trial}, "launches", "copies")
	trial.Epochs, trial.Options.BatchSize = 5, 16
	if many := count(t, driver, []Trial{trial}, "launches", "copies"); few[0] != 1 || !slices.Equal(few, many) {
		t.Errorf("launches and copies are %v for 6 steps and %v for 60", few, many)
	}
}

func TestProductsAreSpread(t *testing.T) {
	driver := standin.Load(t)
	if c := count(t, driver, []Trial{heart(1)}, "products", "products_of_busiest_threads"); c[0] < 64*c[1] || c[1] == 0 {
		t.Errorf("one thread does %d of Heart's %d products", c[1], c[0])
	}
	mnist := problem(1, []int{128}, mlp.Linear, 784, 331, 331, 331, 331, 331, 331, 10)
	mnist.Epochs = 1
	if c := count(t, driver, []Trial{mnist}, "working_blocks", "launches_of_under_20_blocks", "copies"); c[0] < 2*500 || c[1] > 2 || c[2] > 3 {
		t.Errorf("two MNIST steps work on %d blocks, with %d small launches beside the two of ten classes, and %d copies", c[0], c[1]-2, c[2])
	}
}

func TestAWideTrialCoversEveryMultiprocessor(t *testing.T) {
	mnist := problem(1, []int{128, 600}, mlp.Linear, 784, 331, 331, 10)
	for _, multiprocessors := range []int{20, 40, 108, 132} {
		b := newSchedule([]Trial{mnist}, multiprocessors).blocks
		if min(b.train, b.score) < multiprocessors || b.train >= 4*multiprocessors {
			t.Errorf("%d multiprocessors get the blocks %+v", multiprocessors, b)
		}
	}
}

func TestOnlyAGPUThatTrainsGetsAContext(t *testing.T) {
	driver := standin.Load(t)
	driver.Set("devices", 3)
	driver.Set("contexts", 0)
	d := open(t)
	opened := driver.Get("contexts")
	Check(t, compare(t, d, []Trial{problem(1, []int{5}, mlp.Linear, 3, 3, 2)}, nil))
	if used := driver.Get("contexts"); opened != 0 || used != 1 {
		t.Errorf("%d contexts after opening three GPUs, and %d after training on one", opened, used)
	}
}

func TestLaunchesAreShort(t *testing.T) {
	tall := problem(1, []int{50000}, mlp.Linear, 4, 4, 2)
	tall.Options.BatchSize = 1
	if s := newSchedule([]Trial{tall}, 40); s.spread || s.stretch != 1 || s.units > s.epochUnits/10 {
		t.Errorf("50,000 steps an epoch are scheduled as %+v", s)
	}
	whole := problem(1, []int{20000}, mlp.Linear, 100, 200, 200, 2)
	whole.Options.BatchSize = 20000
	if s := newSchedule(slices.Repeat([]Trial{whole}, 100), 40); !s.spread {
		t.Errorf("huge batches are scheduled as %+v", s)
	}
}

func TestPacksFitTheMemory(t *testing.T) {
	driver := standin.Load(t)
	d := open(t)
	var trials []Trial
	for seed := range int64(8) {
		trials = append(trials, heart(seed))
		trials[seed].Epochs = 1
	}
	loaded := func() int {
		p := Must(d.Load(trials))(t)
		Check(t, p.Close())
		return p.Len()
	}
	driver.Set("memory", 2<<20)
	planned := loaded()
	driver.Set("hidden_memory", 800<<10)
	if split := loaded(); planned >= len(trials) || planned < 4 || split != planned/2 {
		t.Errorf("packs of %d trials, and of %d when allocation fails", planned, split)
	}
	Check(t, compare(t, d, trials, nil))
	driver.Set("hidden_memory", 2<<20)
	if _, err := d.Load(trials); err == nil || errors.Is(err, ErrTooLarge) {
		t.Errorf("on a busy device, got %v", err)
	}
	driver.Set("memory", 1<<19)
	if _, err := d.Load(trials); !errors.Is(err, ErrTooLarge) || d.Err() != nil || driver.Get("allocations") != 0 {
		t.Errorf("got %v; the device has %v and %d allocations", err, d.Err(), driver.Get("allocations"))
	}
}

func TestEveryCallIsChecked(t *testing.T) {
	driver, trial := standin.Load(t), problem(1, []int{5, 5}, mlp.Linear, 3, 3, 2)
	trial.Options.Freeze = 1
	run := func(failing int) error {
		driver.Set("calls", 0)
		driver.Set("failing_call", failing)
		devices, err := Open()
		if err != nil {
			return err
		}
		defer devices[0].Close()
		if _, err = onDevice(devices[0], []Trial{trial}, nil); err != nil && !errors.Is(devices[0].Err(), ErrLost) {
			t.Errorf("after %v, the device is not lost", err)
		}
		return err
	}
	Check(t, run(0))
	for call := range driver.Get("calls") - 1 { // the last is Close
		if err := run(call + 1); err == nil || !strings.Contains(err.Error(), "CUDA_ERROR_UNKNOWN") {
			t.Errorf("call %d failed, and the result is %v", call+1, err)
		}
	}
}

func TestADriverThatHangsIsLost(t *testing.T) {
	driver := standin.Load(t)
	d := open(t)
	p := Must(d.Load([]Trial{problem(1, []int{5}, mlp.Linear, 3, 3, 2)}))(t)
	driver.Set("hang_ms", 300)
	d.patience = 10 * time.Millisecond
	if _, err := p.Advance(t.Context()); !errors.Is(err, ErrLost) || !strings.Contains(err.Error(), "has not answered") {
		t.Errorf("got %v", err)
	}
}

func TestOldCardsAreRefused(t *testing.T) {
	standin.Load(t).Set("capability_major", 6)
	if _, err := Open(); err == nil || !strings.Contains(err.Error(), "compute capability 6.5") {
		t.Errorf("got %v", err)
	}
}

func TestOldDriversAreRefused(t *testing.T) {
	standin.Load(t).Set("version", 11080)
	if _, err := Open(); err == nil || !strings.Contains(err.Error(), "CUDA 11.8") {
		t.Errorf("got %v", err)
	}
}

func TestTryingFindsACardThatGivesNoContext(t *testing.T) {
	driver := standin.Load(t)
	d := open(t)
	driver.Set("failing_call", driver.Get("calls")+1)
	if err := d.Try(); err == nil || !strings.Contains(err.Error(), "cuDevicePrimaryCtxRetain") {
		t.Errorf("got %v", err)
	}
}
