//go:build unix && !noserver

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pcsweep/pcsweep/internal/repo/segment"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// holdings names the records and the objects that runs may share.
func (u *user) holdings() (names []string) {
	for _, kind := range []segment.Kind{segment.Result, segment.Model, segment.Preparation, segment.Explanation} {
		for _, r := range u.records(kind) {
			names = append(names, string(r.Key))
		}
	}
	for _, folder := range []string{"data", "files", "logs", "checkpoints"} {
		names = append(names, keys(u.t, u.store(), folder)...)
	}
	slices.Sort(names)
	return names
}

func TestRemovingASweepLeavesWhatOthersNeed(t *testing.T) {
	t.Parallel()
	Program(t, "sh")
	u := newUser(t)
	u.start("up").says("Ready")
	u.write("a.sh", `echo '{"score": 1}' >>"$PCSWEEP_METRICS"`)
	u.write("b.sh", `echo '{"score": 2}' >>"$PCSWEEP_METRICS"`)
	const (
		two     = "datasets: [{name: toy, generate: ssin, rows: 200, features: 6}, {generate: ssin, rows: 90}]\n"
		halving = "seeds: 1\nsearch: {stopping: {min_epochs: 1, factor: 2}}\nparams: {method: [pcsinit, raw-mlp, zca-mlp], epochs: 4, freeze: "
		command = "study: command\nmetric: score\nseeds: 1\ncommand: [sh, '{script}']\nparams: {script: "
		pcr     = "study: pcr\ndatasets: [isotropic]\nseeds: 1\nparams: {train_rows: 20, gamma: "
	)
	// The second of each pair covers the first.
	for kind, pair := range map[string][2]string{
		"grid": {
			toy + "seeds: 1\nexplain: {rows: 2}\nparams: {method: [pcsinit-sub, pca-nn], epochs: 2}",
			two + "seeds: 2\nexplain: {rows: 2, explainers: [shap, saliency], coalitions: 2048, datasets: [toy]}\nkeep_checkpoints: true\n" +
				"params: {method: [pcsinit-sub, pca-nn], epochs: 2, subset: [0.2, 0.5], rank_from: [full, subset]}",
		},
		"search":  {toy + halving + "0}", toy + halving + "[0, 1]}"},
		"command": {command + "a.sh}", command + "[a.sh, b.sh]}"},
		"pcr":     {pcr + "2}", pcr + "[2, 3]}"},
	} {
		u.ok("run", u.write("gone.yaml", pair[1])) // first, so that its segments hold all that the other needs
		u.ok("run", u.write("kept.yaml", pair[0]), "--project", "theirs")
		all, both := u.objects(""), decode[held](u.ok("store", "--json"))
		if both.Unneeded.Bytes != 0 || both.Sweeps[0].Own.Bytes == 0 || both.Sweeps[1].Needs == both.Sweeps[1].Own {
			t.Errorf("%s: the store showed %+v", kind, both)
		}
		u.start("remove", "gone").exits(2).says("add --yes")
		if u.ok("remove", "gone", "--dry-run", "--yes"); !slices.Equal(u.objects(""), all) {
			t.Fatalf("%s: something was deleted unasked", kind)
		}
		u.ok("remove", "gone", "--yes")
		alone := newUser(t)
		alone.write("a.sh", TextOf(t, u.path("a.sh")))
		alone.ok("run", alone.write("kept.yaml", pair[0]))
		if got, want := u.holdings(), alone.holdings(); !slices.Equal(got, want) {
			t.Errorf("%s: left\n%q\nwant\n%q", kind, got, want)
		}
		u.ok("store", "check")
		if again := u.json("run", "kept.yaml", "--project", "theirs"); again.Trials.Computed+again.Explained.Computed > 0 {
			t.Errorf("%s: got %+v", kind, again)
		}
		if u.ok("remove", "kept", "--project", "theirs", "-y"); len(u.objects("")) != 1 {
			t.Fatalf("%s: left %v", kind, u.objects(""))
		}
	}
}

func TestRemoveRefusesWhatIsInUse(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.start("up", "--slots", "1").says("Ready")
	u.ok("run", u.write("s.yaml", toy+"seeds: 1\nparams: {method: pcsinit-sub, epochs: 1000000}"), "--detach")
	u.awaitTwo(segment.Preparation)
	u.start("remove", "s", "--yes", "--force").exits(2).says("pcsweep cancel s")
	u.ok("cancel", "s")

	first := u.runs(1, 0, u.write("s.yaml", toy+"seeds: 1\nparams: {method: pca-nn, epochs: 2}")).Run
	u.ok("schedule", "create", "s.yaml", "--cron", "@yearly")
	u.start("remove", "s", "--yes").exits(2).says("pcsweep schedule delete s")
	u.start("remove", "s", "--yes", "--run", "2").exits(2).says("several runs")
	u.runs(1, 1, u.write("s.yaml", toy+"seeds: 2\nparams: {method: pca-nn, epochs: 2}"))
	u.ok("remove", "s", "--yes", "--run", first).says("objects.")
	u.ok("schedule", "delete", "s")

	other := u.path(".pcsweep/store/sweeps/default/other/" + u.runs(0, 2, "s.yaml", "--name", "other").Run)
	damage(t, filepath.Join(other, "run.json"))
	u.start("remove", "s", "--yes").exits(1).says(`what the sweep "other"`)
	Check(t, os.Mkdir(u.path("figures"), 0o700))
	Check(t, os.Symlink(u.path("figures"), filepath.Join(other, "figures")))
	mine := []string{u.write("figures/a.svg", ""), u.write(".pcsweep/store/segments/notes.txt", "")}
	u.ok("remove", "other", "--yes")
	u.runs(0, 2, "s.yaml")

	Check(t, os.RemoveAll(u.path(".pcsweep/store/sweeps")))
	u.ok("store").says("store prune")
	u.ok("store", "prune", "--yes").says("nothing to delete")
	u.ok("store", "prune", "--yes", "--older-than", "0s").says("the results of 2 trials")
	if _, err := os.Stat(u.path(mine[0])); err != nil || len(u.objects("")) != 2 {
		t.Errorf("%v, and left %v; want the store's id and %v", err, u.objects(""), mine)
	}
}

func TestRemoveSparesWhatTheUserKeepsBesideTheRuns(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const folder = ".pcsweep/store/sweeps/default/s/"
	run := u.runs(1, 0, u.write("s.yaml", toy+"seeds: 1\nparams: {method: pca-nn, epochs: 2}")).Run
	Check(t, os.Mkdir(u.path("thesis"), 0o700))
	Check(t, os.Mkdir(u.path(folder+"figures"), 0o700))
	Check(t, os.Symlink(u.path("thesis"), u.path(folder+"notes")))
	Check(t, os.Symlink(run, u.path(folder+"latest")))
	mine := []string{u.write("thesis/a.tex", ""), u.write(folder+"figures/a.svg", ""), u.write(folder+run+"/datasets/.DS_Store", "")}
	u.ok("store", "prune", "--yes").says("nothing to delete")
	u.ok("remove", "s", "--yes").says("with 1 run:")
	for _, name := range mine {
		Must(os.Stat(u.path(name)))(t)
	}
	u.start("status", "s").exits(2).says("there are none")
}

func TestNothingIsDeletedWhileAPartOfARunIsAway(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	file := u.write("s.yaml", toy+"seeds: 1\nparams: {method: pca-nn, epochs: 2}")
	run := "sweeps/theirs/s/" + u.runs(1, 0, file, "--project", "theirs").Run
	u.runs(0, 1, file)
	want := u.objects("")
	for part, linked := range map[string]bool{
		"sweeps": true, "sweeps/theirs": true, "sweeps/theirs/s": true, run: true, "segments": true,
		run + "/run.json": false, run + "/datasets": false,
	} {
		place, complaint := u.path(".pcsweep/store/"+part), "is incomplete"
		Check(t, os.Rename(place, u.path("disk")))
		if linked {
			Check(t, os.Symlink(u.path("disk"), place))
			u.ok("store", "prune", "--yes", "--older-than", "0s").says("nothing to delete")
			Check(t, os.Remove(place))
			Check(t, os.Symlink(u.path("unmounted"), place))
			complaint = "leads nowhere"
		}
		u.start("store", "prune", "--yes", "--older-than", "0s").exits(1).says(complaint)
		if part != "sweeps" { // without which there is no sweep to name
			u.start("remove", "s", "--yes").exits(1).says(complaint)
		}
		Check(t, os.RemoveAll(place))
		Check(t, os.Rename(u.path("disk"), place))
		if got := u.objects(""); !slices.Equal(got, want) {
			t.Fatalf("with %s away, %d objects became %d", part, len(want), len(got))
		}
	}
}
