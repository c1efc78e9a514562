//go:build unix && !noserver

package e2e

import (
	"archive/zip"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestTablesAndFiguresForAPaper(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("flowers.csv", flowers(60))
	u.runs(24, 0, u.write("s.yaml", `datasets: [{name: "50%_a&b", path: flowers.csv}, {name: toy, generate: ssin, rows: 200, features: 6}]
seeds: 3
split: {validation: 0.2}
baseline: linear
tune: [learning_rate]
params: {method: [pcsinit, linear], learning_rate: [0.001, 0.03], hidden_layers: 1, epochs: 20, freeze: 5}`))

	u.ok("results", "s", "-o", "summary.tex")
	latex := string(Must(os.ReadFile(u.path("summary.tex")))(t))
	if !strings.Contains(latex, `50\%\_a\&b`) || !strings.Contains(latex, `\textbf{`) || strings.Count(latex, `\midrule`) != 2 {
		t.Errorf("wrote %s", latex)
	}
	for table, headings := range map[string][]string{
		"tuned":   {"dataset", "method", "test_accuracy", "metric", "difference", "corrected_p"},
		"ranking": {"method", "mean_rank", "friedman_p", "critical_difference"},
	} {
		text := u.ok("results", "s", "--table", table, "--format", "markdown").out.String()
		for _, heading := range headings {
			if !strings.Contains(text, "| "+heading+" ") || !strings.Contains(text, "**") {
				t.Errorf("%s lacks %s, or has nothing in bold:\n%s", table, heading, text)
			}
		}
	}
	const header = "method,test_auc_mean,test_auc_ci_low,test_auc_ci_high\n"
	if text := u.ok("results", "s", "--format", "csv", "--columns", "method,test_auc").out.String(); !strings.HasPrefix(text, header) {
		t.Errorf("printed %s", text)
	}

	u.ok("report", "s", "--figures", "figures", "--figure-width", "240pt")
	for _, name := range []string{"toy-roc", "toy-reliability", "toy-confusion", "critical-difference"} {
		if svg := string(Must(os.ReadFile(u.path("figures/" + name + ".svg")))(t)); !strings.Contains(svg, `width="240pt"`) {
			t.Errorf("%s starts %.300s", name, svg)
		}
	}
}

// unpack gives a colleague the folder of a bundle.
func (u *user) unpack(name string) *user {
	archive := Must(zip.OpenReader(u.path(name + ".zip")))(u.t)
	defer archive.Close()
	colleague := newUser(u.t)
	Check(u.t, os.CopyFS(colleague.dir, Must(fs.Sub(archive, name))(u.t)))
	return colleague
}

func TestAColleagueOpensAndRepeatsABundle(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	file, _ := awkward(60, 3)
	u.write("data.csv", file)
	u.write("s.yaml", "datasets: [data.csv]\nparams: {method: [pcsinit, linear], epochs: 5, freeze: 2}")
	u.runs(4, 0, "s.yaml", "--set", "seeds=2")
	u.ok("refit", "s")
	predicted := u.predict("s", "data.csv")
	u.write("data.csv", "changed since")
	u.ok("bundle", "s")

	colleague := u.unpack("s")
	if got := colleague.table("s", "summary", "--store", "store"); !reflect.DeepEqual(got, u.table("s", "summary")) {
		t.Errorf("the colleague reads %v", got)
	}
	if got := colleague.predict("s", colleague.write("new.csv", file), "--store", "store"); !reflect.DeepEqual(got, predicted) {
		t.Errorf("the colleague predicts %v", got)
	}
	colleague.ok("store", "check", "--store", "store")
	colleague.runs(4, 0, "sweep.yaml")
	if !reflect.DeepEqual(colleague.bits(), u.bits()) {
		t.Error("the repeat gave other results")
	}
}

func TestABundleHasAProgramAndNotItsSecrets(t *testing.T) {
	t.Parallel()
	Program(t, "sh")
	const secret = "hunter2+<x>"
	u := newUser(t)
	u.write("train.sh", `echo "$API_TOKEN"; echo "{\"score\": $1}" >>"$PCSWEEP_METRICS"`)
	u.runs(2, 0, u.write("s.yaml", commandStudy+"command: [sh, train.sh, '{x}']\nseeds: 1\nparams: {x: [1, 2]}\nenv: {API_TOKEN: '"+secret+"'}"))
	u.ok("bundle", "s").says("API_TOKEN")

	colleague := u.unpack("s")
	files := os.DirFS(colleague.dir)
	Check(t, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(string(Must(fs.ReadFile(files, path))(t)), "hunter2") {
			t.Errorf("%s has the secret", path)
		}
		return err
	}))
	colleague.runs(2, 0, "sweep.yaml")
	if got := colleague.table("s", "trials"); got[1]["score"] != 2.0 {
		t.Errorf("the repeat gave %v", got)
	}
}
