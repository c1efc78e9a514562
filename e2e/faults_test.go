//go:build unix && !noserver

package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
)

var (
	faultCount = flag.Int("faults", 6, "the least number of faults in each fault test")
	faultSeed  = flag.Uint64("fault-seed", 1, "seeds the faults' order, targets and moments")
)

// mixed has trials of a few milliseconds, and some that outlast several checkpoints.
func mixed(from, to int) string {
	return fmt.Sprintf(`datasets: [{name: toy, generate: ssin, rows: 400, features: 12}]
seeds: {from: %d, to: %d}
params: {batch_size: [1, 64], epochs: [2, 150], hidden_layers: 8, freeze: 70, noise: [0, 5]}`, from, to)
}

// checkAgainstCalmRun compares the tables and the models.
func checkAgainstCalmRun(t *testing.T, u *user, store artifacts.Store, seeds int) {
	calm := newUser(t)
	calm.runs(48*seeds, 0, calm.write("s.yaml", mixed(0, seeds-1)))
	if !reflect.DeepEqual(u.bits(), calm.bits()) {
		t.Error("the results differ from those of an undisturbed run")
	}
	want := modelsIn(t, calm.store())
	if got := modelsIn(t, store); len(want) != 48*seeds || !reflect.DeepEqual(got, want) {
		t.Errorf("the %d models differ from the %d of an undisturbed run", len(got), len(want))
	}
}

// modelsIn reads every sound copy of a model, and checks that those of one trial are alike.
func modelsIn(t *testing.T, store artifacts.Store) map[segment.Key]artifacts.Bundle {
	models := map[segment.Key]artifacts.Bundle{}
	for _, r := range repotest.Records(t, store, segment.Model) {
		content := Must(artifacts.GetRange(t.Context(), store, r.Object, r.Offset, r.Length))(t)
		if !artifacts.Sound(string(r.Key), content) {
			continue
		}
		model := Must(artifacts.DecodeRecord(string(r.Key), content))(t)
		if other := models[r.Key]; other != nil && !reflect.DeepEqual(model, other) {
			t.Errorf("the copies of %s have different weights", r.Key)
		}
		models[r.Key] = model
	}
	return models
}

func keys(t *testing.T, store artifacts.Store, folder string) (all []string) {
	for _, name := range Must(store.List(t.Context(), folder))(t) {
		if inner, isFolder := strings.CutSuffix(name, "/"); isFolder {
			all = append(all, keys(t, store, folder+"/"+inner)...)
		} else {
			all = append(all, folder+"/"+name)
		}
	}
	return all
}

// cluster is a Temporal server, MinIO behind a gate, and three workers.
type cluster struct {
	t        *testing.T
	rng      *rand.Rand
	store    artifacts.Store // reached directly
	gate     *gate
	temporal *TemporalServer
	user     *user
	workers  []*process
	wakeAt   map[*process]time.Time
}

func newCluster(t *testing.T) *cluster {
	location := "s3://" + MinIO(t)
	c := &cluster{t: t, rng: rand.New(rand.NewPCG(*faultSeed, 0)), store: Must(artifacts.Open(location))(t), wakeAt: map[*process]time.Time{}}
	c.temporal = Temporal(t)
	c.gate = newGate(t, strings.TrimPrefix(os.Getenv("AWS_ENDPOINT_URL"), "http://"))
	c.user = newUser(t, "TEMPORAL_ADDRESS="+c.temporal.Address, "PCSWEEP_STORE="+location, "AWS_ENDPOINT_URL=http://"+c.gate.address)
	for range 3 {
		c.workers = append(c.workers, c.startWorker())
	}
	return c
}

func (c *cluster) startWorker() *process {
	return c.user.start("worker", "--slots", "1", "--checkpoint-every", "150ms").says("worker ready")
}

func (c *cluster) replaceWorker(s os.Signal) {
	i := c.rng.IntN(len(c.workers))
	c.wake(c.workers[i])
	<-c.workers[i].signal(s).exited
	c.workers[i] = c.startWorker()
}

func (c *cluster) wake(worker *process) {
	worker.signal(syscall.SIGCONT)
	delete(c.wakeAt, worker)
}

func (c *cluster) wakeThoseDue() {
	for worker, at := range c.wakeAt {
		if time.Now().After(at) {
			c.wake(worker)
		}
	}
}

func (c *cluster) damageObject() {
	var candidates []string
	for _, folder := range []string{"segments", "index", "checkpoints"} {
		if all := keys(c.t, c.store, folder); len(all) > 0 {
			candidates = append(candidates, all[c.rng.IntN(len(all))])
		}
	}
	if len(candidates) == 0 {
		return
	}
	key := candidates[c.rng.IntN(len(candidates))]
	if r, size, err := c.store.Get(c.t.Context(), key); err == nil { // it may be gone by now
		content := Must(io.ReadAll(r))(c.t)
		content[c.rng.Int64N(size)] ^= 0x10
		Check(c.t, c.store.Put(c.t.Context(), key, bytes.NewReader(content), size))
	}
}

var faults = map[string]func(*cluster){
	"kill a worker":    func(c *cluster) { c.replaceWorker(syscall.SIGKILL) },
	"drain a worker":   func(c *cluster) { c.replaceWorker(syscall.SIGTERM) },
	"damage an object": (*cluster).damageObject,
	"restart Temporal": func(c *cluster) {
		c.temporal.Kill()
		c.temporal.Start()
	},
	"freeze a worker": func(c *cluster) {
		const pastTheHeartbeatTimeout = 12 * time.Second
		c.wakeAt[c.workers[c.rng.IntN(len(c.workers))].signal(syscall.SIGSTOP)] = time.Now().Add(pastTheHeartbeatTimeout)
	},
	"cut the store": func(c *cluster) {
		c.gate.cut()
		time.Sleep(time.Duration(500+c.rng.IntN(1500)) * time.Millisecond)
		c.gate.restore(c.t)
	},
}

func TestFaultsOnACluster(t *testing.T) {
	c := newCluster(t)
	var deck []string
	done, total, seeds := map[string]int{}, 0, 0
	for ; total < *faultCount; seeds += 2 {
		run := c.user.start("run", c.user.write("s.yaml", mixed(seeds, seeds+1)), "--json").says("Sweep s:")
		for !run.gone() || len(c.wakeAt) > 0 {
			time.Sleep(time.Duration(200+c.rng.IntN(800)) * time.Millisecond)
			if c.wakeThoseDue(); total >= *faultCount || run.gone() {
				continue
			}
			if len(deck) == 0 { // every kind comes before any comes again
				for name := range faults {
					deck = append(deck, name)
				}
				slices.Sort(deck)
				c.rng.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
			}
			faults[deck[0]](c)
			done[deck[0]]++
			deck, total = deck[1:], total+1
		}
		if s := decode[state](run.exits(0)); s.Status != "completed" || s.Trials.Finished() != 96 || s.Trials.Failed > 0 {
			t.Fatalf("after %v: %+v", done, s)
		}
	}
	// Nothing reads a model until it is asked for, so it takes a check to find a damaged one.
	<-c.user.start("store", "check", "--repair").exited
	// Only what was damaged after its run had used it may be computed now.
	whole := c.user.json("run", c.user.write("s.yaml", mixed(0, seeds-1)))
	if t.Logf("%d faults %v over %d trials; then %+v", total, done, 48*seeds, whole.Trials); whole.Trials.Computed > done["damage an object"] {
		t.Fail()
	}
	checkAgainstCalmRun(t, c.user, c.store, seeds)
}

func TestKillsOfALocalRun(t *testing.T) {
	t.Parallel()
	u, rng, seeds := newUser(t), rand.New(rand.NewPCG(*faultSeed, 1)), 2
	for kills := 0; kills < *faultCount; {
		if len(u.records(segment.Result)) >= 48*seeds {
			seeds++
		}
		p := u.start("run", u.write("s.yaml", mixed(0, seeds-1)), "--checkpoint-every", "100ms")
		select {
		case <-p.exited:
			p.exits(0)
		case <-time.After(time.Duration(100+rng.IntN(1400)) * time.Millisecond):
			_ = p.cmd.Process.Kill() // it may just have ended
			<-p.exited
			if kills++; kills%3 == 0 {
				Check(t, os.RemoveAll(u.path(".pcsweep/temporal")))
			}
		}
	}
	if s := u.json("run", "s.yaml"); s.Status != "completed" {
		t.Fatalf("got %+v", s)
	}
	if left := slices.Concat(u.objects("checkpoints"), u.objects("strikes")); len(left) > 0 {
		t.Errorf("left %v", left)
	}
	t.Logf("%d kills over %d trials", *faultCount, 48*seeds)
	checkAgainstCalmRun(t, u, u.store(), seeds)
}

func TestFaultsShowInStatus(t *testing.T) {
	c := newCluster(t)
	u := c.user
	u.start("run", u.write("s.yaml", endless)).says("training").signal(os.Interrupt).exits(130).says("Detached")
	shows := func(want string) {
		Eventually(t, "status to say "+want, func() error {
			if s := u.json("status", "s"); s.Status != "running" || !strings.Contains(strings.Join(s.Notes, "\n"), want) {
				return fmt.Errorf("%+v", s)
			}
			return nil
		})
	}
	c.gate.cut()
	shows("The store does not answer")
	shows("has stepped aside: store: ")
	c.gate.restore(t)
	for _, worker := range c.workers {
		worker.signal(syscall.SIGTERM).exits(0)
	}
	u.ok("cancel", "s").says("Cancelled s")
	u.env = append(u.env, "AWS_SECRET_ACCESS_KEY=wrong")
	u.start("worker").exits(1).says("refused access")
}
