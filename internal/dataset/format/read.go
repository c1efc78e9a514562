package format

import (
	"bytes"
	"context"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Options settle what a file leaves open. The zero value detects everything.
type Options struct {
	Format, Delimiter, Decimal string
	Header                     int // as in sweep.Dataset
	// Label and Group are the columns that the user named.
	Label, Group string
	Texts        *Texts
	// Progress is told how many bytes of the file have been read.
	Progress func(read int64)
}

// groupColumn returns the column whose cells must be kept verbatim, or -1.
func (o Options) groupColumn(f *Frame) int {
	if o.Group == "" {
		return -1
	}
	if j := slices.IndexFunc(f.Names, func(name string) bool { return strings.EqualFold(name, o.Group) }); j >= 0 {
		return j
	}
	if n, err := strconv.Atoi(o.Group); err == nil && n >= 1 && n <= f.Width {
		return n - 1
	}
	return -1
}

var readers = map[string]func(*input, *Frame, Options) error{
	"csv": readDelimited, "tsv": readDelimited, "arff": readARFF, "idx": readIDX, "cifar": readCIFAR,
}

// Names lists the values of Options.Format.
func Names() []string { return slices.Sorted(maps.Keys(readers)) }

// Read reads a file, named for messages and for its extension. Faults in the
// file are of type *Error.
func Read(ctx context.Context, name string, r io.Reader, o Options) (*Frame, error) {
	if o.Texts == nil {
		o.Texts = &Texts{}
	}
	f := &Frame{File: name, Texts: o.Texts, Label: -1}
	file := &meter{ctx: ctx, r: r, report: o.Progress}
	in := newInput(strings.ToLower(name), file)
	if isGzip(in.head()) {
		var err error
		if in, err = gunzip(in, file); err != nil {
			return nil, readError(name, err)
		}
	}
	if o.Format == "" {
		if o.Format = detect(in); o.Format == "" {
			return nil, Errorf("%s is in no format that pcsweep reads (%s)", name, strings.Join(Names(), ", "))
		}
	}
	if err := readers[o.Format](in, f, o); err != nil {
		return nil, err
	}
	if len(f.Rows) == 0 {
		return nil, Errorf("%s has no rows of data", name)
	}
	return f, nil
}

// detect goes by content, since extensions such as .txt, .data and .csv say little.
func detect(in *input) string {
	head := in.head()
	switch {
	case isIDX(head):
		return "idx"
	case isCIFAR(head):
		return "cifar"
	case isBinary(head):
		return ""
	}
	text, _ := io.ReadAll(newInput("", bytes.NewReader(head)).text())
	for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = bytes.TrimSpace(line); len(line) == 0 || isComment(line) {
			continue
		}
		if hasKeyword(line, "@relation") || hasKeyword(line, "@attribute") {
			return "arff"
		}
		return "csv"
	}
	if path.Ext(in.name) == ".arff" {
		return "arff"
	}
	return "csv"
}
