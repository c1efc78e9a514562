package e2e

// The tests named TestPinned hold today's code to what the first release stored
// and printed. testdata/pinned/make.sh recorded both. This file compares.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// finishedSweep is a sweep whose run in the old store reached its end.
type finishedSweep struct {
	name     string
	exitCode int
}

// finishedSweeps is in the order in which they were run.
var finishedSweeps = []finishedSweep{
	{"mlp", 0}, {"overlap", 0}, {"explained", 0}, {"pcr", 0}, {"halving", 0}, {"command", 1}, {"command-search", 1},
}

// smallExplanation holds the budgets that make.sh gave to explain.
var smallExplanation = []string{"--rows", "4", "--background", "5", "--local", "1"}

var oldStore = Path("e2e", "testdata", "store-1-full")

// recorded returns the path of something that the first release printed.
func recorded(name string) string { return Path("e2e", "testdata", "pinned", "printed", name) }

// newPinnedUser has the sweep files and their data, and no store.
func newPinnedUser(t *testing.T) *user {
	u := newUser(t)
	Check(t, os.CopyFS(u.dir, os.DirFS(Path("e2e", "testdata", "pinned", "sweeps"))))
	return u
}

// newUpgrader also has a copy of the old store.
func newUpgrader(t *testing.T) *user {
	u := newPinnedUser(t)
	Check(t, os.CopyFS(u.path(".pcsweep/store"), os.DirFS(oldStore)))
	return u
}

// typedTable is a table with the types of its columns.
type typedTable struct {
	name    string
	columns []arrow.Field
	rows    []row
}

func parseTable(t *testing.T, name string, content []byte) typedTable {
	t.Helper()
	file := Must(ipc.NewFileReader(bytes.NewReader(content)))(t)
	defer file.Close()
	var lines bytes.Buffer
	for i := range file.NumRecords() {
		Check(t, array.RecordToJSON(Must(file.Record(i))(t), &lines))
	}
	table := typedTable{name: name, columns: file.Schema().Fields()}
	for line := range bytes.Lines(lines.Bytes()) {
		var r row
		Check(t, json.Unmarshal(line, &r))
		table.rows = append(table.rows, r)
	}
	return table
}

func readTable(t *testing.T, path string) typedTable {
	t.Helper()
	name := strings.TrimSuffix(filepath.Base(path), ".arrow")
	return parseTable(t, name, Must(os.ReadFile(path))(t))
}

// onlyRun returns the folder of a sweep's one run.
func onlyRun(t *testing.T, store, sweep string) string {
	t.Helper()
	runs := Must(filepath.Glob(filepath.Join(store, "sweeps", "default", sweep, "2*Z-*")))(t)
	if len(runs) != 1 {
		t.Fatalf("%s has the runs %v, want one", sweep, runs)
	}
	return runs[0]
}

// storedTables reads the table files of a sweep's one run, without pcsweep.
func storedTables(t *testing.T, store, sweep string) (tables []typedTable) {
	t.Helper()
	for _, path := range Must(filepath.Glob(filepath.Join(onlyRun(t, store, sweep), "*.arrow")))(t) {
		tables = append(tables, readTable(t, path))
	}
	if len(tables) < 3 {
		t.Fatalf("%s has only %d tables", sweep, len(tables))
	}
	return tables
}

// storedTable reads one table file of a sweep in the old store.
func storedTable(t *testing.T, sweep, table string) typedTable {
	t.Helper()
	return readTable(t, filepath.Join(onlyRun(t, oldStore, sweep), table+".arrow"))
}

// typedResults calls results in this process, since hundreds of processes would be slow.
func (u *user) typedResults(sweep, table string, more ...string) typedTable {
	u.t.Helper()
	args := []string{
		"results", sweep, "--table", table, "--format", "arrow",
		"--home", u.path(".pcsweep"), "--store", u.path(".pcsweep/store"), "--project", "default",
	}
	return parseTable(u.t, table, []byte(printed(u.t, append(args, more...)...)))
}

// strictness says how closely a value must match the recorded one.
type strictness int

const (
	exactly strictness = iota
	// nearly allows for another kernel's rounding.
	nearly
	// byType is for what differs from run to run, such as a time.
	byType
)

// A rule gives the strictness for a column of a table.
type rule func(table, column string) strictness

// asStored is for tables that are only read.
func asStored(string, string) strictness { return exactly }

// asRebuilt is for tables that are made again from stored trials. Their
// statistics are computed here, but all timings are the stored ones.
func asRebuilt(table, _ string) strictness {
	copied := []string{"trials", "epochs", "predictions", "conditioning"}
	if onRecordedKernel() || slices.Contains(copied, table) {
		return exactly
	}
	return nearly
}

// asComputed is for trials that are trained here. docs/store.md promises that
// NEON trains with the bits of AVX2, and promises no more across kernels.
func asComputed(table, column string) strictness {
	trained := strings.HasSuffix(table, "epochs") || table == "predictions"
	switch {
	case strings.Contains(column, "seconds"), strings.HasSuffix(column, "hardware"):
		return byType
	case onRecordedKernel(), trained && mlp.Kernel() == "neon":
		return exactly
	}
	return nearly
}

// asReused is for a new run over stored trials.
func asReused(table, column string) strictness {
	if column == "reused" {
		return byType
	}
	if table == "trials" && column == "train_seconds" {
		return byType // a failed trial is tried again
	}
	return asRebuilt(table, column)
}

func onRecordedKernel() bool { return runtime.GOARCH == "amd64" && mlp.Kernel() != "portable" }

// roundingTolerance is relative, or absolute below 1. A few epochs in float32 stay well within it.
const roundingTolerance = 1e-4

func sameCell(got, want any, how strictness) bool {
	switch want := want.(type) {
	case []any:
		list, ok := got.([]any)
		return ok && slices.EqualFunc(list, want, func(g, w any) bool { return sameCell(g, w, how) })
	case float64:
		number, ok := got.(float64)
		if ok && how == nearly {
			return math.Abs(number-want) <= roundingTolerance*max(1, math.Abs(want))
		}
	}
	if how == byType {
		return fmt.Sprintf("%T", got) == fmt.Sprintf("%T", want)
	}
	return got == want
}

// checkTable wants the old columns in their order and with their types, and the same rows. Columns may be added.
func checkTable(t *testing.T, sweep string, got, want typedTable, how rule) {
	t.Helper()
	rest := got.columns
	for _, column := range want.columns {
		i := slices.IndexFunc(rest, func(f arrow.Field) bool { return f.Name == column.Name })
		if i < 0 {
			t.Errorf("%s, %s: the column %s is missing or has moved", sweep, want.name, column.Name)
			return
		}
		if !arrow.TypeEqual(rest[i].Type, column.Type) {
			t.Errorf("%s, %s: %s has the type %v, and had %v", sweep, want.name, column.Name, rest[i].Type, column.Type)
		}
		rest = rest[i+1:]
	}
	if len(got.rows) != len(want.rows) {
		t.Errorf("%s, %s: %d rows, and there were %d", sweep, want.name, len(got.rows), len(want.rows))
		return
	}
	for _, column := range want.columns {
		for i := range want.rows {
			now := got.rows[i][column.Name]
			before := want.rows[i][column.Name]
			if !sameCell(now, before, how(want.name, column.Name)) {
				t.Errorf("%s, %s, row %d: %s is %v, and was %v", sweep, want.name, i, column.Name, now, before)
				break // one row is enough to show a column's fault
			}
		}
	}
}

// checkOldTables compares what results prints with each table of a sweep in the old store.
func (u *user) checkOldTables(sweep string, how rule, more ...string) {
	u.t.Helper()
	for _, want := range storedTables(u.t, oldStore, sweep) {
		checkTable(u.t, sweep, u.typedResults(sweep, want.name, more...), want, how)
	}
}

// Keys of --json output that are compared by type alone.
var (
	// machineKeys depend on the machine or the day, or are messages.
	machineKeys = []string{"slots", "seconds", "cpu_seconds", "memory_bytes", "slot_memory_bytes", "error", "notes", "next"}
	// runKeys differ between two runs of one sweep.
	runKeys = []string{"run", "created", "finished"}
)

var runID = regexp.MustCompile(`\d{8}T\d{6}\.\d{3}Z-\w+`)

// checkJSON wants every key of a recorded output, with its value unless the key is varying. Keys may be added.
func checkJSON(p *process, name string, varying ...string) {
	p.t.Helper()
	var want any
	Check(p.t, json.Unmarshal(Must(os.ReadFile(recorded(name)))(p.t), &want))
	for _, difference := range jsonDifferences(name, decode[any](p), want, slices.Concat(machineKeys, varying)) {
		p.t.Error(difference)
	}
}

func jsonDifferences(path string, got, want any, varying []string) (differences []string) {
	mismatch := []string{fmt.Sprintf("%s is %v, and was %v", path, got, want)}
	if fmt.Sprintf("%T", got) != fmt.Sprintf("%T", want) {
		return mismatch
	}
	key := path[strings.LastIndexByte(path, '/')+1:]
	if slices.Contains(varying, key) {
		return nil
	}
	switch want := want.(type) {
	case map[string]any:
		for key, value := range want {
			differences = append(differences, jsonDifferences(path+"/"+key, got.(map[string]any)[key], value, varying)...)
		}
		return differences
	case []any:
		if len(got.([]any)) != len(want) {
			return mismatch
		}
		for i, value := range want {
			differences = append(differences, jsonDifferences(fmt.Sprint(path, "/", i), got.([]any)[i], value, varying)...)
		}
		return differences
	case string:
		if key == "report" && placeInStore(got.(string)) == placeInStore(want) {
			return nil
		}
	}
	if got != want {
		return mismatch
	}
	return nil
}

// placeInStore leaves the store's location and the run's id out of a path.
func placeInStore(path string) string {
	_, place, _ := strings.Cut(filepath.ToSlash(path), "/.pcsweep/store/")
	return runID.ReplaceAllString(place, "RUN")
}
