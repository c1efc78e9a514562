//go:build linux && !noserver

package e2e

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"syscall"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func trainedOnStandIn(u *user) {
	u.t.Helper()
	for _, r := range u.table("s", "trials") {
		if r["status"] != "ok" || r["device"] != "cuda" || r["hardware"] != "Stand-in for a GPU (cuda)" || strings.Contains(fmt.Sprint(r["pca_hardware"]), "cuda") {
			u.t.Fatalf("got %v", r)
		}
	}
}

func TestGPUOnOneMachine(t *testing.T) {
	u := newUser(t, "LD_LIBRARY_PATH="+StandInFolder(t), "STANDIN_devices=2")
	u.write("s.yaml", toy+"seeds: 2\nparams: {epochs: 4, freeze: [0, 2]}")
	scores := func() (all []any) {
		for _, r := range u.table("s", "epochs") {
			all = append(all, r["train_loss"], r["test_loss"])
		}
		return all
	}
	u.runs(18, 0, "s.yaml")
	onProcessor := scores()
	u.runs(18, 0, "s.yaml", "--device", "cuda")
	if trainedOnStandIn(u); !reflect.DeepEqual(scores(), onProcessor) {
		t.Error("the losses differ from the processor's")
	}

	u.start("plan", "s.yaml", "--set", "params.dropout=0.2", "--device", "cuda").exits(2).says("dropout runs only on the CPU")

	u.env = append(u.env, "STANDIN_failing_launch=1")
	u.start("run", "s.yaml", "--device", "cuda", "--recompute").exits(1).says("CUDA_ERROR_LAUNCH_FAILED")
	u.env = append(u.env, "CUDA_VISIBLE_DEVICES=-1")
	u.start("run", "s.yaml", "--device", "cuda").exits(2).says("CUDA_ERROR_NO_DEVICE")
}

func TestALostGPUsWorkGoesElsewhere(t *testing.T) {
	driver := "LD_LIBRARY_PATH=" + StandInFolder(t)
	address := Temporal(t).Address
	cluster := []string{"TEMPORAL_ADDRESS=" + address, "PCSWEEP_STORE=" + t.TempDir()}
	u, probes := newUser(t, cluster...), FreeAddress(t)
	gpuWorker := func(env []string, args ...string) *process {
		return newUser(t, append(append(env, driver), cluster...)...).start(append([]string{"worker", "--pool", "gpu", "--device", "cuda"}, args...)...)
	}
	u.start("worker").says("worker ready")
	const unserved = "pcsweep worker --pool gpu --device cuda"
	run := u.start("run", u.write("s.yaml", toy+"seeds: 2\nparams: {epochs: 3}"), "--device", "cuda").says(unserved)
	if notes := fmt.Sprint(u.json("status", "s").Notes); !strings.Contains(notes, unserved) {
		t.Errorf("status says %s", notes)
	}

	broken := gpuWorker([]string{"STANDIN_failing_launch=1"}, "--listen", probes).says("worker unhealthy")
	Eventually(t, "an unhealthy worker", func() error {
		if body, err := fetch(t, "http://"+probes+"/healthz"); err == nil || !strings.Contains(body, "CUDA_ERROR_LAUNCH_FAILED") {
			return errors.New(body)
		}
		return nil
	})
	run.says("the GPU is lost")
	gpuWorker([]string{"STANDIN_devices=4", "CUDA_VISIBLE_DEVICES=3,1,2"}).says(`"slots":3`)
	run.exits(0).says("12 computed")
	trainedOnStandIn(u)
	broken.signal(syscall.SIGTERM).exits(0)
}
