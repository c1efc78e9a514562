package dataset

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Loader reads data sets.
type Loader struct {
	// Base is the folder that a sweep's paths are relative to. If it is empty,
	// no path that a sweep names is opened.
	Base string
	// DataDir may hold the catalogue's files, and CacheDir takes downloads of them.
	DataDir, CacheDir string
	Client            *http.Client
	// Memory, if set, is the most bytes that a file's cells may take.
	Memory int64
	// Targets admits a label that looks continuous, if the data set names it.
	Targets bool
	// Progress, if set, is told of each download and each file as it is read.
	// The total is -1 where it is unknown.
	Progress func(what string, done, total int64)
}

func (l *Loader) progress(what string, total int64) func(done int64) {
	return func(done int64) {
		if l.Progress != nil {
			l.Progress(what, done, total)
		}
	}
}

// IsLocal reports whether a data set must or can be read here without a
// download: it names a path or an address with a secret, or is wholly at hand.
func (l *Loader) IsLocal(d sweep.Dataset) bool {
	for _, location := range d.Locations() {
		if *location != "" && (!IsRemote(*location) || Redact(*location) != *location) {
			return true
		}
	}
	return d.Path == "" && d.TestPath == "" && !slices.ContainsFunc(catalogue[d.From].files(), func(f file) bool {
		return f.find(l.DataDir) == "" && f.find(l.CacheDir) == ""
	})
}

// Load reads a data set and checks that the split can be drawn from it. What
// the user must mend is an *Error. Data that is drawn for each trial has no table.
func (l *Loader) Load(ctx context.Context, d sweep.Dataset, split sweep.Split) (t *Table, info *Info, err error) {
	if d.Drawn {
		return nil, &Info{Name: d.Name, Format: "generated", Data: sweep.Data{Hash: sweep.Digest("drawn", d.Generate), Variant: d.Variant()}}, nil
	}
	if d.Generate != "" {
		t, info, err = ssin(d.Settings)
	} else {
		t, info, err = l.loadFiles(ctx, d)
	}
	if err != nil {
		return nil, nil, err
	}
	info.Name = d.Name
	info.describe(t)
	info.Data.Variant = d.Variant()
	if err := checkUsable(t, info, split); err != nil {
		return nil, nil, errorf("%s: %v", cmp.Or(Redact(d.Path), d.Name), err)
	}
	return t, info, nil
}

func (l *Loader) loadFiles(ctx context.Context, d sweep.Dataset) (*Table, *Info, error) {
	s, d, err := l.readSheet(ctx, d, nil)
	if err != nil {
		return nil, nil, err
	}
	targets := l.Targets && d.Label+d.LabelKey != ""
	if d.LabelKey != "" {
		d.Label = "" // it named a column of the other file, which the join has set apart
	}
	return s.interpret(d, catalogue[d.From], targets)
}

// readSheet also returns the keys with those of any catalogue entry. Rows that
// are to be scored, of which something is known, need no labels.
func (l *Loader) readSheet(ctx context.Context, d sweep.Dataset, known *format.Known) (*sheet, sweep.Dataset, error) {
	e := catalogue[d.From]
	d.Format = cmp.Or(d.Format, e.reading.Format)
	d.Header = cmp.Or(d.Header, e.reading.Header)
	d.Label = cmp.Or(d.Label, e.reading.Label)
	d.Drop = slices.Concat(e.reading.Drop, d.Drop)
	if d.LabelKey != "" {
		d.TestLabelPath = cmp.Or(d.TestLabelPath, d.LabelPath)
	}
	if d.LabelKey != "" && d.Transpose { // the keys are in the header, even if they look like data
		d.Header = cmp.Or(d.Header, sweep.HasHeader)
	}
	r := reader{l, format.Options{
		Format: d.Format, Delimiter: d.Delimiter, Decimal: d.Decimal, Sheet: d.Sheet, Memory: l.Memory,
		Header: d.Header, Label: d.Label, Group: d.Group, Key: d.LabelKey, Transpose: d.Transpose, Texts: &format.Texts{}, Known: known,
	}}
	if d.Path != "" {
		e.test = nil // another file's test part would not belong to these rows
	}
	train, err := r.frames(ctx, d.Path, d.LabelPath, e.train)
	if err != nil {
		return nil, d, err
	}
	test, err := r.frames(ctx, d.TestPath, d.TestLabelPath, e.test)
	if err != nil {
		return nil, d, err
	}
	s, err := join(train, test)
	return s, d, err
}
