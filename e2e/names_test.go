//go:build linux && !noserver

package e2e

import (
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestNamesInAnyScript(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, append(asVariables(StartMinIO(t)), "PCSWEEP_STORE=s3://"+Bucket+"/équipe", "PCSWEEP_PROJECT=équipe's 实验")...)
	tm.with().worker("ouvrière", "--pool", "control,cpu,größer")
	tm.write("größe.csv", flowers(45))
	tm.write("données.yaml", "datasets: [{name: cœur, path: größe.csv}, {name: قلب, generate: ssin, rows: 60}]\nseeds: 1\npool: größer\nparams: {method: pca-nn, epochs: 2}")
	tm.runs(2, 0, "données.yaml")
	tm.runs(60, 0, "--data", "größe.csv")
	if s := tm.json("explain", "données", "--coalitions", "8"); s.Explained.Computed != 2 || tm.table("données", "trials")[0]["dataset"] != "cœur" {
		t.Errorf("got %+v", s)
	}

	first := tm.json("status", "données")
	tm.ok("schedule", "create", "données.yaml", "--cron", "@yearly")
	tm.ok("schedule", "trigger", "données")
	tm.awaitAtLeast(2, "runs", func() int { return len(decode[[]state](tm.ok("list", "données", "--json"))) })
	tm.awaitStatus("données", "completed")
	if s := tm.json("status", "données"); s.Run == first.Run || s.Trials.Reused != 2 || !strings.Contains(tm.ok("schedule", "list").out.String(), "données") {
		t.Errorf("the tick gave %+v", s)
	}
	tm.ok("schedule", "delete", "données")

	tm.ok("run", tm.write("無限.yaml", endless), "--detach")
	tm.ok("pause", "無限").says("無限 is paused")
	if listed := tm.ok("list").out.String(); !strings.Contains(listed, "paused") || !strings.Contains(listed, "größe") {
		t.Errorf("list printed\n%s", listed)
	}
	tm.ok("cancel", "無限").says("Cancelled 無限")
	tm.ok("remove", "無限", "--yes")
}
