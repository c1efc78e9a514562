package e2e

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestClusterWithTwoWorkersAndMinIO(t *testing.T) {
	python, bucket := Python(t, "pyarrow"), MinIO(t)
	address := Temporal(t).Address
	env := []string{"TEMPORAL_ADDRESS=" + address, "PCSWEEP_STORE=s3://" + bucket + "/lab"}
	u := newUser(t, env...)
	u.write("flowers.csv", flowers(60))
	u.write("s.yaml", "datasets: [flowers.csv, {generate: ssin, rows: 100}]\nseeds: 3\npool: big\nparams: {epochs: 4}")

	// The workers are in folders of their own, so the data can reach them only through the store.
	first := newUser(t, env...).start("worker").says("worker ready")
	run := u.start("run", "s.yaml", "--json").says("No worker serves the pool big")
	second := newUser(t, env...).start("worker", "--pool", "big", "--slots", "1").says("worker ready")
	done := decode[state](run.exits(0))
	if done.Trials.Computed != 36 {
		t.Fatalf("got %+v", done)
	}

	for _, trial := range u.table("s", "trials") {
		if id := trial["trial_id"].(string); trial["method"] == "zca-mlp" {
			u.ok("export", id, "--format", "arrow", "-o", id+".arrows")
		}
	}
	read := exec.CommandContext(t.Context(), python, Path("e2e", "testdata", "read_bucket.py"), bucket+"/lab", "sweeps/default/s/"+done.Run)
	read.Dir = u.dir
	read.Stderr = os.Stderr
	const want = "trials 36\nepochs 144\npredictions 864\nsummary 12\naccuracy follows from predictions\nmodel gives the predictions\n"
	if got := string(Must(read.Output())(t)); got != want {
		t.Errorf("pyarrow read\n%s", got)
	}
	u.ok("results", "s", "--table", "predictions", "-o", "p.parquet")
	const count = "import sys, pyarrow.parquet as p; print(p.read_table(sys.argv[1]).num_rows)"
	if got := string(Must(exec.CommandContext(t.Context(), python, "-c", count, u.path("p.parquet")).Output())(t)); got != "864\n" {
		t.Errorf("the Parquet file has %s rows", got)
	}

	for _, computed := range []int{6, 0} {
		if s := u.json("explain", "s", "--method", "pca-nn", "--coalitions", "32"); s.Explained.Total != 6 || s.Explained.Computed != computed {
			t.Errorf("explain gave %+v, want %d computed", s, computed)
		}
	}
	if rows := u.table("s", "attributions"); len(rows) != 3*2*(3*2+2*20) { // seeds, routes, classes and features
		t.Errorf("attributions has %d rows", len(rows))
	}

	u.runs(0, 36, "s.yaml")
	u.start("run", "s.yaml", "--store", "s3://"+bucket+"/other").exits(1).says("another store")
	u.start("run", "s.yaml", "--store", "s3://absent").exits(1).says("does not exist")
	u.start("run", u.write("far.yaml", "datasets: [s3://"+bucket+"/absent.csv]")).exits(2).says("absent.csv")
	u.ok("remove", "s", "--yes").says("the results of 36 trials")
	if u.ok("remove", "far", "--yes"); decode[held](u.ok("store", "--json")).Total.Objects != 1 {
		t.Errorf("more than the store's id is left:\n%s", &u.ok("store").out)
	}
	for _, worker := range []*process{first, second} {
		if logs := worker.signal(syscall.SIGTERM).exits(0).err.String(); strings.Contains(logs, os.Getenv("AWS_SECRET_ACCESS_KEY")) {
			t.Error("a worker logged the secret key")
		}
	}
}
