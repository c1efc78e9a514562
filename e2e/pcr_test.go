//go:build !noserver

package e2e

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestPCR(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("flowers.csv", flowers(30))
	const sweep = "study: pcr\nseeds: 2\ndatasets: [isotropic, latent, {path: flowers.csv, label: length}]\n" +
		"params: {train_rows: 30, latent_dim: 4, alpha: [0, 0.5], components: 3, gamma: [0.5, 1"
	first := u.ok("run", u.write("s.yaml", sweep+"]}")).says("alpha has no effect on isotropic, flowers").says("48 computed")
	if shown := first.out.String(); !strings.Contains(shown, "gamma") || !strings.Contains(shown, "test_mse") {
		t.Errorf("the summary is\n%s", shown)
	}
	done := u.runs(24, 48, u.write("s.yaml", sweep+", 2]}"))
	if page := string(Must(os.ReadFile(done.Report))(t)); !strings.Contains(page, "Risk against γ (alpha 0.5)") || !strings.Contains(page, "Test MSE against γ") {
		t.Error("the report lacks the figures along gamma")
	}

	trials := u.table("s", "trials")
	for _, r := range trials {
		generated, peak := r["dataset"] != "flowers", r["method"] == "direct" && r["gamma"] == 1.0
		if r["test_mse"] == nil || (r["risk"] != nil) != generated || (r["risk_theory"] != nil) != (generated && !peak) || (r["alpha"] != nil) != (r["dataset"] == "latent") {
			t.Errorf("got %v", r)
		}
	}
	summary := map[any]row{}
	for _, r := range u.table("s", "summary") {
		summary[r["config_id"]] = r
	}
	comparisons := u.table("s", "comparisons")
	for _, r := range comparisons {
		if baseline := summary[r["baseline_config_id"]]; baseline["method"] != "direct" || baseline["gamma"] != r["gamma"] || baseline["alpha"] != r["alpha"] {
			t.Errorf("%v is compared with %v", r, baseline)
		}
	}
	if len(comparisons) != 24 {
		t.Errorf("got %d comparisons", len(comparisons))
	}

	id := trials[0]["trial_id"].(string)
	u.start("predict", id, "flowers.csv").exits(2).says("keeps no models")
	u.start("export", id, "-o", "m.onnx").exits(2).says("keeps no models")
	u.start("explain", "s").exits(2).says("no models to explain")
	u.start("run", "s.yaml", "--device", "cuda").exits(2).says("runs only on the processor")
	u.start("results", "s", "--table", "epochs").exits(2).says("unknown table")
}

func TestPCROnGasoline(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("gasoline.csv", string(Must(os.ReadFile(filepath.Join(DataDir(t), "..", "other", "gasoline.csv")))(t)))
	u.runs(100, 0, u.write("s.yaml", "study: pcr\nseeds: 50\ndatasets: [{path: gasoline.csv, label: octane}]\nparams: {method: pcr, components: [1, 5]}"))
	want := map[any][2]float64{1.0: {2.25, 0.3}, 5.0: {0.053, 0.012}}
	for _, r := range u.table("s", "summary") {
		if got, want := r["test_mse_mean"].(float64), want[r["components"]]; math.Abs(got-want[0]) > want[1] {
			t.Errorf("%v components have the error %g, want %g ± %g", r["components"], got, want[0], want[1])
		}
	}
	u.runs(30, 0, "--data", "gasoline.csv", "--label", "octane", "--study", "pcr")
}
