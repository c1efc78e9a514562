package runner

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/python"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// A table that is larger than this is read a window at a time.
const heldTableBytes = 64 << 20

// folders is the temporary folder of one attempt at a trial.
type folders string

func (f folders) at(name string) string { return filepath.Join(string(f), name) }
func (f folders) work() string          { return f.at("work") }
func (f folders) home() string          { return f.at("home") }
func (f folders) checkpoint() string    { return f.at("checkpoint") }
func (f folders) caller() string        { return f.at("call.py") }
func (f folders) params() string        { return f.at("params.json") }
func (f folders) metricsFile() string   { return f.at("metrics.jsonl") }

func newFolders() (folders, error) {
	dir, err := os.MkdirTemp("", "pcsweep-trial-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	return folders(dir), err
}

// layOut writes all that the program finds at its start, but for its checkpoint.
func (t *attempt) layOut(ctx context.Context) error {
	err := errors.Join(os.Mkdir(t.work(), 0o700), os.Mkdir(t.home(), 0o700), os.Mkdir(t.checkpoint(), 0o700), os.WriteFile(t.metricsFile(), nil, 0o600))
	if err != nil {
		return err
	}
	work, err := os.OpenRoot(t.work())
	if err != nil {
		return err
	}
	defer work.Close()
	for _, file := range slices.Concat(t.spec.Command.Files, t.spec.NamedBy(t.Params, t.Seed)) {
		mode := fs.FileMode(0o600)
		if file.Executable {
			mode = 0o700
		}
		if err := create(work, file.Path, mode, func(f *os.File) error { return t.repo.File(ctx, file.SHA256, f) }); err != nil {
			return err
		}
		// The clock of a file system is coarse, and the program may write the file at once.
		path := filepath.Join(t.work(), file.Path)
		t.shipped[path] = time.Now().Add(-time.Minute).Truncate(time.Minute)
		if err := os.Chtimes(path, time.Time{}, t.shipped[path]); err != nil {
			return err
		}
	}
	for _, stale := range t.logs().Paths() { // of the user's own runs, and shipped with a folder
		if err := os.Remove(stale); err != nil {
			return err
		}
	}
	if t.spec.Command.Function != "" {
		if err := os.WriteFile(t.caller(), python.Caller, 0o600); err != nil {
			return err
		}
	}
	if t.spec.Datasets[0].Kind() == sweep.Tabular {
		if err := t.writeData(ctx); err != nil {
			return err
		}
	}
	return t.writeParams()
}

func create(root *os.Root, name string, mode fs.FileMode, write func(*os.File) error) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}

func (t *attempt) writeParams() error {
	params := t.spec.Typed(t.Params)
	all := map[string]any{"params": params, "seed": t.Seed, "data": nil, "device": t.spec.Device}
	if t.data != "" {
		all["data"] = t.data
	}
	content, err := json.Marshal(all)
	if err != nil {
		return err
	}
	return os.WriteFile(t.params(), content, 0o600)
}

// writeData gives the table with the seed's split. It has no names, since a trial's id covers none.
func (t *attempt) writeData(ctx context.Context) error {
	table, err := cache.Get(t.repo.Cache, "command table "+t.Data, func() (*repo.Table, int, error) {
		table, err := t.repo.Table(ctx, t.Data, heldTableBytes)
		if err != nil {
			return nil, 0, err
		}
		return table, table.Bytes(), nil
	})
	if err != nil {
		return err
	}
	parts, err := table.Outline.Split(t.Split, t.Seed)
	if err != nil {
		return study.Fail(err)
	}
	order := make([]int, table.Outline.Len())
	partOf := make([]string, table.Outline.Len())
	for name, rows := range map[string][]int{"train": parts.Train, "validation": parts.Validation, "test": parts.Test} {
		for _, row := range rows {
			order[row] = row
			partOf[row] = name
		}
		t.result.Values[name+"_rows"] = int64(len(rows))
	}
	t.data = t.at("data.csv")
	f, err := os.Create(t.data)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(f)
	rows := table.Rows(ctx, order)
	cells := make([]float64, table.Features)
	var header strings.Builder
	for j := range cells {
		fmt.Fprintf(&header, "x%d,", j)
	}
	fmt.Fprintf(w, "%slabel,part\n", &header)
	var line []byte
	for row := range order {
		rows.Read(row, cells)
		line = line[:0]
		for _, x := range cells {
			line = append(strconv.AppendFloat(line, x, 'g', -1, 64), ',')
		}
		fmt.Fprintf(w, "%s%s,%s\n", line, table.Outline.Label(row), partOf[row])
	}
	return errors.Join(rows.Err, w.Flush(), f.Close())
}
