package metrics

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Logs are the files in a program's folder that have its metrics.
type Logs struct{ tables, events []string }

// FindLogs returns those that exist now.
func FindLogs(dir string, sources sweep.MetricSources) Logs {
	return Logs{
		tables: Find(dir, sources.CSV, func(name string) bool { return path.Ext(name) == ".csv" }),
		events: Find(dir, sources.TensorBoard, func(name string) bool { return strings.Contains(name, "tfevents") }),
	}
}

// Find returns the files that a pattern matches, and those of a kind in the folders that it matches.
func Find(dir, pattern string, isOfKind func(name string) bool) (paths []string) {
	if pattern == "" {
		return nil
	}
	folder := os.DirFS(dir)
	matches, _ := doublestar.Glob(folder, path.Clean(pattern), doublestar.WithNoFollow()) // the parser has checked it
	for _, match := range matches {
		_ = fs.WalkDir(folder, match, func(name string, _ fs.DirEntry, _ error) error { // files come and go meanwhile
			if info, err := fs.Stat(folder, name); err == nil && info.Mode().IsRegular() && (name == match || isOfKind(path.Base(name))) {
				paths = append(paths, filepath.Join(dir, name))
			}
			return nil
		})
	}
	slices.Sort(paths)
	return slices.Compact(paths) // `**` matches a folder and also what is in it
}

// Paths lists the files.
func (logs Logs) Paths() []string { return slices.Concat(logs.tables, logs.events) }

// Read returns their lines. While the program is running, it leaves out one that is unfinished.
func (logs Logs) Read(running bool) (lines []Line, err error) {
	for _, file := range logs.tables {
		rows, err := readTable(file, running)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read: %w", filepath.Base(file), err)
		}
		lines = append(lines, rows...)
	}
	steps, err := readEvents(logs.events)
	return append(lines, steps...), err
}

// separatorOf returns the first of a tab, a semicolon and a comma that the header has.
func separatorOf(content []byte) rune {
	header, _, _ := bytes.Cut(content, []byte("\n"))
	if at := bytes.IndexAny(header, "\t;,"); at >= 0 {
		return rune(header[at])
	}
	return ','
}

func readTable(file string, running bool) (lines []Line, err error) {
	content, err := ReadFile(file)
	if err != nil {
		return nil, err
	}
	content = bytes.ReplaceAll(content, []byte("\r"), []byte("\n")) // empty lines are skipped
	if running {
		content = WholeLines(content)
	}
	r := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(content, byteOrderMark)))
	r.Comma = separatorOf(content)
	r.FieldsPerRecord = -1
	r.LazyQuotes = true
	header, err := r.Read()
	for err == nil {
		var cells []string
		if cells, err = r.Read(); err != nil || slices.Equal(cells, header) { // a logger that appends may repeat it
			continue
		}
		l := newLine()
		for i, cell := range cells[:min(len(cells), len(header))] {
			if name := strings.TrimSpace(header[i]); name != "" { // pandas leaves its index unnamed
				l.set(name, cell)
			}
		}
		if len(l.numbers)+len(l.texts) > 0 {
			lines = append(lines, l)
		}
	}
	if errors.Is(err, io.EOF) {
		return lines, nil
	}
	return nil, err
}
