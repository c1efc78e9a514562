package view

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// Tables are some of a run's tables, in temporary files.
type Tables struct {
	Source *Source
	// Collected says what the tables cover.
	protocol.Collected
	files map[string]*os.File
}

// Open returns the named tables as the run stored them. If it has not, or one
// is damaged, they are made from the trials that are finished.
func Open(ctx context.Context, source *Source, names ...string) (*Tables, error) {
	t, fetchErr := fetch(ctx, source, names)
	found, err := source.Repo.Found(fetchErr)
	if found || err != nil {
		return t, err
	}
	return Build(ctx, source, names...)
}

// Build makes the named tables from the trials that are finished.
func Build(ctx context.Context, source *Source, names ...string) (*Tables, error) {
	t, err := newTables(source, names)
	if err != nil {
		return nil, err
	}
	if err := t.write(ctx); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Tables) write(ctx context.Context) error {
	layout, err := layoutOf(ctx, t.Source)
	if err != nil {
		return err
	}
	scope := &Scope{Spec: t.Source.Run.Spec, Layout: layout}
	p := &pass{source: t.Source, layout: layout}
	var writers []*artifacts.TableWriter
	for name, f := range t.files {
		table, ok := t.Source.Tables.Find(name)
		if !ok {
			return fmt.Errorf("the study %s has no table %q", t.Source.Study.Name, name)
		}
		w := artifacts.NewTableWriter(f, table.Columns(scope))
		writers = append(writers, w)
		p.outputs = append(p.outputs, output{table, w.Append})
	}
	err = p.run(ctx)
	t.Collected = p.collected
	for _, w := range writers {
		err = errors.Join(err, w.Close())
	}
	return err
}

func newTables(source *Source, names []string) (*Tables, error) {
	t := &Tables{Source: source, files: map[string]*os.File{}}
	for _, name := range names {
		f, err := os.CreateTemp("", "pcsweep-"+name+"-")
		if err != nil {
			t.Close()
			return nil, err
		}
		t.files[name] = f
		// Where an open file can be unlinked, not even a kill leaves it behind.
		_ = os.Remove(f.Name())
	}
	return t, nil
}

// Close removes the files.
func (t *Tables) Close() {
	for _, f := range t.files {
		_ = f.Close()
		_ = os.Remove(f.Name())
	}
}

// File returns a table as an Arrow IPC file.
func (t *Tables) File(name string) (*io.SectionReader, error) {
	size, err := t.files[name].Seek(0, io.SeekEnd)
	return io.NewSectionReader(t.files[name], 0, size), err
}

// Reader opens a table.
func (t *Tables) Reader(name string) (*artifacts.TableReader, error) {
	f, err := t.File(name)
	if err != nil {
		return nil, err
	}
	return artifacts.NewTableReader(f)
}
