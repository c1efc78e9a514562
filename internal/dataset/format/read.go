package format

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Options settle what a file leaves open. The zero value detects everything.
type Options struct {
	Format, Delimiter, Decimal, Sheet string
	Header                            int // as in sweep.Dataset
	// Label, Group and Key are the columns that the user named.
	Label, Group, Key string
	// Transpose is set if the file has a column for each sample.
	Transpose bool
	Texts     *Texts
	// Known is set for a file that is to be scored.
	Known *Known
	// Memory, if set, is the most bytes that the cells may take.
	Memory int64
	// Progress is told how many bytes of the file have been read.
	Progress func(read int64)
}

// verbatimColumns returns those that hold names, of which no digit may be lost.
func (o Options) verbatimColumns(f *Frame) (columns []int) {
	if o.Transpose {
		return []int{0}
	}
	for _, given := range []string{o.Group, o.Key} {
		if given == "" {
			continue
		}
		if j := slices.IndexFunc(f.Names, func(name string) bool { return strings.EqualFold(name, given) }); j >= 0 {
			columns = append(columns, j)
		} else if n, err := strconv.Atoi(given); err == nil && n >= 1 && n <= f.Width {
			columns = append(columns, n-1)
		}
	}
	return columns
}

var readers = map[string]func(*input, *Frame, Options) error{
	"csv": readDelimited, "tsv": readDelimited, "arff": readARFF, "libsvm": readLIBSVM, "idx": readIDX, "cifar": readCIFAR,
	"parquet": readParquet, "arrow": readArrow, "feather": readArrow, "xlsx": readXLSX, "npy": readNPY, "npz": readNPZ,
}

// Names lists the values of Options.Format.
func Names() []string { return slices.Sorted(maps.Keys(readers)) }

// Read reads a file, named for messages and for its extension. Faults in the
// file are of type *Error.
func Read(ctx context.Context, name string, r io.Reader, o Options) (*Frame, error) {
	if o.Texts == nil {
		o.Texts = &Texts{}
	}
	in, release := open(ctx, name, r, o.Progress)
	defer release()
	in, detected, err := unpack(in)
	if err != nil {
		return nil, readError(name, err)
	}
	if in.file == nil && len(in.head()) == 0 && in.failure() == nil || in.file != nil && in.file.Size() == 0 {
		return nil, Errorf("%s is empty; check that it was saved or copied whole", name)
	}
	o.Format = cmp.Or(o.Format, detected)
	if readers[o.Format] == nil {
		return nil, Errorf("%s is %s; pcsweep reads %s", name, o.Format, strings.Join(Names(), ", "))
	}
	if o.Transpose {
		o.Known = nil // which knows the features' names, and the header has the samples'
	}
	f := &Frame{File: name, Texts: o.Texts, Label: -1, memory: o.Memory}
	if err := readers[o.Format](in, f, o); err != nil {
		return nil, err
	}
	if len(f.Rows) == 0 || f.Width == 0 {
		return nil, Errorf("%s has no rows of data when read as %s; check that it is whole, or set `format` or `header`", name, o.Format)
	}
	if o.Transpose {
		return f.transposed(o)
	}
	return f, nil
}

func open(ctx context.Context, name string, r io.Reader, progress func(int64)) (in *input, release func()) {
	file := &meter{ctx: ctx, r: r, report: progress}
	outer := newInput(strings.ToLower(name), file)
	outer.spooled = new([]*os.File)
	outer.packed = &file.read
	if disk, ok := r.(*os.File); ok {
		if info, err := disk.Stat(); err == nil && info.Mode().IsRegular() {
			outer.file = io.NewSectionReader(disk, 0, info.Size())
		}
	}
	return outer, func() {
		for _, f := range *outer.spooled {
			_, _ = f.Close(), os.Remove(f.Name())
		}
	}
}
