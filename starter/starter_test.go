package starter_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/starter"
)

// toy starts a sweep file on a small generated data set.
const toy = "datasets: [{name: toy, generate: ssin, rows: 200, features: 6}]\n"

// enterEmptyFolder moves the test to a folder of its own, with none of the tester's settings.
func enterEmptyFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "PCSWEEP_") || strings.HasPrefix(name, "TEMPORAL_") {
			t.Setenv(name, "") // which restores it afterwards
			Check(t, os.Unsetenv(name))
		}
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("TEMPORAL_CONFIG_FILE", filepath.Join(t.TempDir(), "absent.toml"))
}

// smallSweep is the file of the one sweep, "small", in the store that copyStore makes.
var smallSweep = Path("e2e", "testdata", "small.yaml")

// copyStore makes a store with four finished trials, which spares these tests a server.
func copyStore(t *testing.T) {
	Check(t, os.CopyFS(".pcsweep/store", os.DirFS(Path("e2e", "testdata", "store-1"))))
}

func write(t *testing.T, path, content string) {
	Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	Check(t, os.WriteFile(path, []byte(content), 0o600))
}

// result is how a command ended.
type result struct {
	t              *testing.T
	line           string
	code           int
	stdout, stderr string
}

// run splits a command line at its spaces. Paths, which may hold spaces, follow it.
func run(t *testing.T, line string, paths ...string) result {
	var stdout, stderr bytes.Buffer
	args := append(strings.Fields(line), paths...)
	code := starter.Run(t.Context(), args, &stdout, &stderr)
	return result{t: t, line: line, code: code, stdout: stdout.String(), stderr: stderr.String()}
}

func (r result) exits(code int) result {
	r.t.Helper()
	if r.code != code {
		r.t.Fatalf("%q ended with %d, want %d\n%s%s", r.line, r.code, code, r.stdout, r.stderr)
	}
	return r
}

// says checks standard error.
func (r result) says(text string) result {
	r.t.Helper()
	if !strings.Contains(r.stderr, text) {
		r.t.Errorf("%q said %q, want %q in it", r.line, r.stderr, text)
	}
	return r
}

// prints checks standard output.
func (r result) prints(text string) {
	r.t.Helper()
	if !strings.Contains(r.stdout, text) {
		r.t.Errorf("%q printed %q, want %q in it", r.line, r.stdout, text)
	}
}

// decode reads the JSON that a successful command printed.
func decode[T any](r result) (value T) {
	r.t.Helper()
	r.exits(0)
	if err := json.Unmarshal([]byte(r.stdout), &value); err != nil {
		r.t.Fatalf("%q: %v in %s", r.line, err, r.stdout)
	}
	return value
}

func TestBadArgumentsPointToTheCommandsHelp(t *testing.T) {
	enterEmptyFolder(t)
	for _, c := range []struct{ line, cause, command string }{
		{"stauts", `(did you mean "status"?)`, "pcsweep"},
		{"--project p stop a --json", `(did you mean "cancel"?)`, "pcsweep"},
		{"inspect d.csv", `(did you mean "data inspect"?)`, "pcsweep"},
		{"--wacth", "unknown flag: --wacth", "pcsweep"},
		{"version x", `takes no arguments; leave out "x"`, "pcsweep version"},
		{"data inspect", "give one data file", "pcsweep data inspect"},
		{"list a b", `leave out "b"`, "pcsweep list"},
		{"run -data d.csv", "two dashes, as --data", "pcsweep run"},
		{"run s.yaml --seeds 3", "write --set KEY=VALUE", "pcsweep run"},
		{"run s.yaml seeds=3", `leave out "seeds=3"`, "pcsweep run"},
		{"run s.yaml --set", "--set; its help says: override a key", "pcsweep run"},
		{"results a --json", "write --format json", "pcsweep results"},
		{"run s.yaml --test 0.2", "write --set split.test=0.2", "pcsweep run"},
		{"status", "name one sweep", "pcsweep status"},
		{"status a b", "name one sweep", "pcsweep status"},
		{"status a --wacth", `unknown flag: --wacth (did you mean "--watch"?)`, "pcsweep status"},
		{"logs", "name one trial", "pcsweep logs"},
		{"run", "give one sweep file", "pcsweep run"},
		{"run s.yaml --data d.csv", "give one sweep file", "pcsweep run"},
		{"run s.yaml --study pcr", "go with --data", "pcsweep run"},
		{"run s.yaml --memory 12", "give a size from 1MiB up", "pcsweep run"},
		{"run s.yaml --checkpoint-every soon", `--checkpoint-every cannot be "soon"; give a time`, "pcsweep run"},
		{"plan s.yaml --device tpu", "--device must be cpu or cuda", "pcsweep plan"},
		{"list --project a/b", "--project", "pcsweep list"},
		{"up --port 70000", `--port cannot be "70000"; give a whole number from 0 to 65535`, "pcsweep up"},
		{"worker --pool a/b", "--pool", "pcsweep worker"},
		{"schedule create s.yaml", "--cron is missing; it says when to run", "pcsweep schedule create"},
		{"schedule pause", "name one schedule", "pcsweep schedule pause"},
		{"data inspekt", `(did you mean "inspect"?)`, "pcsweep data"},
	} {
		t.Run(c.line, func(t *testing.T) {
			r := run(t, c.line).exits(2).says(c.cause).says("Try `" + c.command + " --help`.")
			if r.stdout != "" {
				t.Errorf("it printed %q", r.stdout)
			}
		})
	}
	if left := Must(os.ReadDir("."))(t); len(left) > 0 {
		t.Errorf("refused commands left %v", left)
	}
}

// The help would not mend these, so it is not offered.
func TestBadInputExitsWithTwoAndNamesItsCause(t *testing.T) {
	enterEmptyFolder(t)
	copyStore(t)
	write(t, "good.yaml", toy)
	write(t, "typo.yaml", toy+"seed: 3\n")
	write(t, "bad.csv", "x,y,label\n"+strings.Repeat("1.5,2.5,a\n3.5,4.5,b\n", 15)+"5.5x,6.5,a\n")
	for line, cause := range map[string]string{
		"plan absent.yaml":               "absent.yaml: no such file in ",
		"plan good.yml":                  `(did you mean "good.yaml"?)`,
		"plan --data bad.cvs":            `(did you mean "bad.csv"?)`,
		"plan good.yaml --set epochs=3":  "so write params.epochs",
		"plan good.yaml --set seeds=[1":  "--set seeds=[1: not valid YAML",
		"plan good.yaml --set lr=3":      "write params.NAME",
		"plan .pcsweep":                  "it is a folder",
		"logs small":                     "`pcsweep best small` gives the winner's",
		"status small --home absent":     "give --home or --store",
		"report small --figures bad.csv": "has a file where it needs a folder",
		"plan typo.yaml":                 `typo.yaml:2:1: unknown key "seed" (did you mean "seeds"?)`,
		"plan --data bad.csv":            `line 32, column "x": "5.5x" is not a number`,
		"plan good.yaml --name a/b":      "--name",
		"data fetch haert":               `did you mean "heart"?`,
		"status smal":                    `did you mean "small"?`,
		"status small --run 1999":        "1999",
		"results small --table trial":    `did you mean "trials"?`,
		"results small -o no/t.csv":      "cannot write no/t.csv: the folder does not exist",
		"pause small":                    "is not running; its status is completed",
		"cancel small":                   "is not running; its status is completed",
		"worker":                         "a worker needs a cluster",
		"schedule create good.yaml --cron @daily --timezone Mars": "--timezone",
	} {
		t.Run(line, func(t *testing.T) {
			r := run(t, line).exits(2).says(cause)
			if r.stdout != "" || strings.Contains(r.stderr, "--help") {
				t.Errorf("it printed %q and said %q", r.stdout, r.stderr)
			}
		})
	}
}

// brokenWriter is standard output on a full disk.
type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, os.ErrClosed }

func TestOutputThatCannotBeWrittenExitsWithOne(t *testing.T) {
	enterEmptyFolder(t)
	copyStore(t)
	for _, line := range []string{"version", "list --json", "status small", "results small --format csv"} {
		var stderr bytes.Buffer
		code := starter.Run(t.Context(), strings.Fields(line), brokenWriter{}, &stderr)
		if code != 1 || !strings.Contains(stderr.String(), os.ErrClosed.Error()) {
			t.Errorf("%q ended with %d and said %q", line, code, &stderr)
		}
	}
}

func TestAnInterruptedCommandExitsWith130(t *testing.T) {
	enterEmptyFolder(t)
	write(t, "s.yaml", toy)
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	var output bytes.Buffer
	code := starter.Run(ctx, []string{"run", "s.yaml"}, &output, &output)
	if code != 130 || strings.Contains(output.String(), context.Canceled.Error()) {
		t.Errorf("it ended with %d and said %q", code, &output)
	}
}

func TestNoArgumentsPrintTheHelp(t *testing.T) {
	enterEmptyFolder(t)
	// With nil, the test binary's own arguments must not be read instead.
	var stdout, stderr bytes.Buffer
	code := starter.Run(t.Context(), nil, &stdout, &stderr)
	if code != 0 || !strings.Contains(stdout.String(), "Exit codes:") || stderr.Len() > 0 {
		t.Errorf("it ended with %d, printed %q and said %q", code, &stdout, &stderr)
	}
}

func TestTheOutputsExtensionChoosesItsFormat(t *testing.T) {
	enterEmptyFolder(t)
	copyStore(t)
	for _, c := range []struct{ flags, file, start string }{
		{"", "t.csv", "trial_id,"},
		{"", "t.JSON", "["},
		{"", "t.parquet", "PAR1"},
		{"", "t.arrow", "ARROW1"},
		{"--format csv", "u.json", "trial_id,"},
	} {
		run(t, "results small --table trials -o "+c.file+" "+c.flags).exits(0)
		if content := TextOf(t, c.file); !strings.HasPrefix(content, c.start) {
			t.Errorf("%s %s starts with %.20q, want %q", c.file, c.flags, content, c.start)
		}
	}
}

func TestAnOutputWithAMisleadingNameGetsANote(t *testing.T) {
	enterEmptyFolder(t)
	copyStore(t)
	run(t, "results small -o t.xlsx").exits(0).says("t.xlsx gets plain text")
	run(t, "report small -o r.pdf").exits(0).says("r.pdf holds HTML")
}

func TestRemoveDeletesOnlyWhenToldTo(t *testing.T) {
	enterEmptyFolder(t)
	copyStore(t)
	run(t, "remove small --dry-run --yes").exits(0).says("Would delete")
	run(t, "status small").exits(0).prints("completed")
	run(t, "remove small --yes").exits(0).says("Deleted")
	run(t, "status small").exits(2).says("unknown sweep")
}
