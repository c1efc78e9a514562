//go:build unix && !noserver

package e2e

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/repo/segment"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func (u *user) tried(more ...string) (values []any) {
	for _, r := range u.table("s", "trials", more...) {
		values = append(values, r["x"])
	}
	return values
}

func TestOnePassingFailureCostsOneTrial(t *testing.T) {
	t.Parallel()
	Program(t, "sh")
	u := newUser(t)
	// The best of the random start fails once, so that the sampler would choose otherwise without that.
	u.write("s.sh", `case $1 in 0.9*) mkdir "$2/failed" && exit 1;; esac; echo "{\"score\": $1}" >>"$PCSWEEP_METRICS"`)
	file := func(budget int) string {
		return u.write("s.yaml", fmt.Sprintf("study: command\ncommand: [sh, s.sh, '{x}', '%s']\nseeds: 1\nmetric: score\n"+
			"params: {x: {min: 0.01, max: 1}}\nsearch: {algorithm: tpe, configurations: %d}", u.dir, budget))
	}
	first := decode[state](u.start("run", file(40), "--json").exits(1))
	tried := u.tried()

	u.runs(1, 39, file(40))
	second := u.json("status", "s")
	if !reflect.DeepEqual(u.tried(), tried) || !strings.Contains(strings.Join(second.Notes, "\n"), first.Run) {
		t.Errorf("it tried\n%v after\n%v, with the notes %q", u.tried(), tried, second.Notes)
	}
	u.runs(0, 40, file(40))
	if larger := u.json("run", file(60)); larger.Trials.Computed < 20 || !reflect.DeepEqual(u.tried()[:30], tried[:30]) {
		t.Errorf("a larger budget gave %+v", larger)
	}
	if fresh := u.json("run", file(40), "--fresh"); fresh.Trials.Reused == 0 || reflect.DeepEqual(u.tried(), tried) {
		t.Errorf("--fresh gave %+v, and the same choices", fresh)
	}

	// What later runs did is no part of the first, even when its tables are made again.
	Check(t, os.Remove(u.path(".pcsweep/store/sweeps/default/s/"+first.Run+"/tables.json")))
	if failed := where(u.table("s", "trials", "--run", first.Run), "status", "failed"); len(failed) != 1 || !reflect.DeepEqual(u.tried("--run", first.Run), tried) {
		t.Errorf("the first run now has the failures %v", failed)
	}
}

func TestStoreCheck(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.runs(6, 0, u.write("s.yaml", toy+"seeds: 1\nparams: {epochs: 3}"))
	want := u.bits()

	Check(t, os.RemoveAll(u.path(".pcsweep/store/index")))
	u.ok("store", "check")
	u.runs(0, 6, "s.yaml")

	model := u.records(segment.Model)[0]
	u.damageRecord(model)
	if found := u.start("store", "check").exits(1).says("1 problem").out.String(); !strings.Contains(found, string(model.Key)) {
		t.Errorf("it printed %s", found)
	}
	u.ok("store", "check", "--repair")
	u.runs(1, 5, "s.yaml")
	u.ok("store", "check")
	if !reflect.DeepEqual(u.bits(), want) {
		t.Error("the results changed")
	}
}

func TestALostJournalLosesNoResult(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("s.yaml", toy+"seeds: 1\nsearch: {algorithm: tpe, configurations: 14, stopping: {min_epochs: 1}}\n"+
		"params: {method: pca-nn, epochs: 3, learning_rate: {min: 1e-4, max: 1, log: true}}")
	folder := "sweeps/default/s/" + u.runs(14, 0, "s.yaml").Run
	want := u.bits()
	Check(t, os.Remove(u.path(".pcsweep/store/"+folder+"/tables.json")))
	for _, chunk := range u.objects(folder + "/journal") {
		damage(t, chunk)
		if !reflect.DeepEqual(u.bits(), want) {
			t.Fatalf("the results changed with %s", chunk)
		}
	}
	u.start("store", "check").exits(1)
}
