//go:build linux && !noserver

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestANewcomerDoesNotWaitBehindALongSweep(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	tm.with().worker("only", "--allow-commands", "--slots", "1")
	d := newDiary(t)
	d.hold()
	tm.ok("run", d.sweep(tm.user, "long", 40, 0.1, ""), "--detach")
	d.awaitStarts(1)
	// These are queued in the reverse of the order in which they should run.
	for _, newcomer := range []string{"low", "normal", "high"} {
		tm.ok("run", d.sweep(tm.user, newcomer, 1, 0.1, "priority: "+newcomer), "--detach")
	}
	for _, newcomer := range []string{"low", "normal", "high"} {
		tm.awaitNote(newcomer, "Waiting for a slot in the pool cpu")
	}
	d.release()
	d.awaitStarts(43)
	// A worker takes its next pack ahead of time, so that one may go first.
	starts := d.starts()
	high, normal, low := slices.Index(starts, "high"), slices.Index(starts, "normal"), slices.Index(starts, "low")
	if high > 2 || normal < high || normal > 5 || low < 30 {
		t.Errorf("the trials started in the order %q", starts)
	}
}

func TestProjectsGetEqualTime(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	tm.with().worker("only", "--allow-commands", "--slots", "2")
	d := newDiary(t)
	// One project has three sweeps of long trials, and the other has one of short trials.
	for _, name := range []string{"a", "b", "c"} {
		tm.ok("run", d.sweep(tm.user, name, 200, 0.6, ""), "--detach", "--project", "busy")
	}
	tm.ok("run", d.sweep(tm.user, "d", 600, 0.2, ""), "--detach", "--project", "modest")
	// A pack keeps the weight that it was queued with, and the first were queued before any was timed,
	// or before the other sweeps came. Those of "a" fill a whole window of 17, and the others' one of 7.
	var settling int
	for name, misjudged := range map[string]int{"a": 28, "b": 9, "c": 9, "d": 9} {
		for countOf(d.starts()[:settling], name) < misjudged {
			settling++
			d.awaitStarts(settling)
		}
	}
	const counted = 120
	d.awaitStarts(settling + counted)
	starts := d.starts()[settling:][:counted]
	modest := 0.2 * float64(countOf(starts, "d"))
	busy := 0.6 * float64(counted-countOf(starts, "d"))
	// Turns by sweep would give the modest project 10%.
	if share := modest / (modest + busy); share < 0.35 || share > 0.65 {
		t.Errorf("the modest project got %.0f%% of the time: %q", 100*share, starts)
	}
}

func TestALargeTrialFitsAndIsNotStarved(t *testing.T) {
	t.Parallel()
	tm := newTeam(t)
	tm.with().worker("wide", "--allow-commands", "--slots", "4", "--memory", "4GiB")
	d := newDiary(t)
	tm.ok("run", d.sweep(tm.user, "small", 1000, 0.3, ""), "--detach")
	d.awaitStarts(8)
	tm.runs(2, 0, d.sweep(tm.user, "cores", 2, 0.3, "resources: {cpus: 3}"))
	tm.runs(3, 0, d.sweep(tm.user, "memory", 3, 0.3, "resources: {memory: 3GiB}"))
	if s := tm.json("status", "small"); s.Status != "running" || tm.table("cores", "trials")[0]["score"] != 3.0 {
		t.Errorf("the large trials had to wait for %+v, or were not told of their cores", s)
	}
	running := map[string]int{}
	for _, entry := range d.entries() {
		running[entry[1:]] += map[byte]int{'+': 1, '-': -1}[entry[0]]
		if running["small"]+3*running["cores"]+running["memory"] > 4 || running["memory"] > 1 {
			t.Fatalf("the worker ran %v at once", running)
		}
	}
}

func TestGPUsAreSharedOrGrouped(t *testing.T) {
	Program(t, "sh")
	u := newUser(t, "LD_LIBRARY_PATH="+StandInFolder(t), "STANDIN_devices=2")
	// No trial ends before as many as should fit have started.
	u.write("train.sh", `echo "$CUDA_VISIBLE_DEVICES" >>"$1"; until [ $(wc -l <"$1") -ge $2 ]; do sleep 0.05; done
echo '{"score": 1}' >>"$PCSWEEP_METRICS"`)
	for gpus, want := range map[string][]string{"0.5": {"0", "0", "1", "1"}, "2": {"0,1"}} {
		d := newDiary(t)
		file := fmt.Sprintf("resources: {gpus: %s}\nseeds: %d\ntimeout: 60\ncommand: [sh, train.sh, %q, '%[2]d']", gpus, len(want), d.path)
		u.runs(len(want), 0, u.write("s.yaml", commandStudy+file), "--slots", "6")
		if got := slices.Sorted(slices.Values(d.entries())); !slices.Equal(got, want) {
			t.Errorf("with %s gpus, the trials saw %q", gpus, got)
		}
	}
	u.start("run", u.write("s.yaml", commandStudy+"resources: {gpus: 3}\ncommand: [sh, train.sh]")).exits(1).says("asks for 3 gpus, and the worker has 2")
}

func TestAWebhookIsToldOfEachEnd(t *testing.T) {
	t.Parallel()
	Program(t, "sh")
	posts := make(chan row, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		var post row
		if r.URL.Path != "/secret" || r.Header.Get("Content-Type") != "application/json" || json.NewDecoder(r.Body).Decode(&post) != nil {
			http.NotFound(out, r)
			return
		}
		posts <- post
	}))
	defer receiver.Close()
	u := newUser(t, "PCSWEEP_WEBHOOK_MY_TEAM="+receiver.URL+"/secret", "PCSWEEP_WEBHOOK_GONE="+receiver.URL+"/secret-of-old")
	u.start("up").says("Ready")
	const networks = toy + "seeds: 1\nparams: {epochs: 1}\nnotify: {webhook: %s}"
	u.ok("schedule", "create", u.write("nightly.yaml", fmt.Sprintf(networks, "my-team")), "--cron", "@yearly")
	u.ok("schedule", "trigger", "nightly")
	if post := <-posts; post["status"] != "completed" || !strings.HasPrefix(post["text"].(string), "pcsweep: default/nightly completed with 6 of 6 trials") ||
		!strings.Contains(post["text"].(string), "leads, with a mean test_accuracy") {
		t.Errorf("got %v", post)
	}

	u.write("s.yaml", commandStudy+"seeds: 50\nmax_failures: 1\nnotify: {webhook: my-team}\ncommand: [sh, -c, 'env | grep WEBHOOK; echo \"<!channel>\"; exit 3']")
	u.start("run", "s.yaml").exits(1)
	if post := <-posts; post["status"] != "failed" || !strings.Contains(post["text"].(string), "its log ends: &lt;!channel&gt;") {
		t.Errorf("got %v", post)
	}

	for name, want := range map[string]string{"gone": "answered 404", "unset": "PCSWEEP_WEBHOOK_UNSET is not set"} {
		p := u.ok("run", u.write("s.yaml", fmt.Sprintf(networks, name))).says("was not told").says(want)
		if strings.Contains(p.err.String(), "secret") {
			t.Errorf("the address is shown:\n%s", &p.err)
		}
	}
}

func TestDoctorSaysWhatToChange(t *testing.T) {
	t.Parallel()
	s3 := StartMinIO(t)
	tm := newTeam(t, append(asVariables(s3), "PCSWEEP_STORE=s3://"+Bucket)...)
	tm.with().worker("only")
	type finding struct{ Check, Result, Detail, Advice string }
	if found := decode[[]finding](tm.ok("doctor", "--json")); len(found) != 5 || slices.ContainsFunc(found, func(f finding) bool { return f.Result != "ok" }) {
		t.Errorf("a sound set-up gave %+v", found)
	}
	for want, p := range map[string]*process{
		"pcsweep worker --pool":              tm.start("doctor", "--pool", "big"),
		"s3:PutObject":                       tm.with("AWS_SECRET_ACCESS_KEY=wrong").start("doctor"),
		"temporal operator namespace create": tm.with("TEMPORAL_NAMESPACE=absent").start("doctor"),
		"nvidia-smi":                         tm.with("CUDA_VISIBLE_DEVICES=-1").start("doctor", "--device", "cuda"),
	} {
		if report := p.exits(1).out.String(); !strings.Contains(report, want) {
			t.Errorf("%v should advise %q, and printed\n%s", p.cmd.Args[1:], want, report)
		}
	}
}
