package starter

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/starter/internal/console"
	"github.com/pcsweep/pcsweep/starter/internal/paper"
)

// tableFormats are those of every command that prints a table.
var tableFormats = slices.Concat(render.Formats, []string{render.LaTeX, render.Markdown})

// tableOutput says how and where a command writes its table.
type tableOutput struct {
	format, output string
	columns        []string
	// laidOut is set if the table is for people to read, and width if it must fit a terminal of so many characters.
	laidOut bool
	width   int
	// unknownExtension is set if the output's name promises a format that pcsweep does not write.
	unknownExtension bool
}

func (o *tableOutput) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.format, "format", "", "the output's `format`: "+strings.Join(tableFormats, ", ")+" (default: by its extension, or table)")
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "write to this `file`")
	cmd.Flags().StringSliceVar(&o.columns, "columns", nil, "only the columns with these `names`; a metric stands for its mean and interval")
}

func (o *tableOutput) isStandard() bool { return o.output == "" || o.output == "-" }

func (o *tableOutput) isForPaper() bool {
	return o.format == render.LaTeX || o.format == render.Markdown
}

// resolve fills in the format, which may be that of the output's extension.
// Only a person who has asked for no format gets a table that is cut to fit their terminal.
func (o *tableOutput) resolve(stdout io.Writer) error {
	if o.format == "" && o.isStandard() {
		o.width = console.Width(stdout)
	}
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(o.output), "."))
	implied := cmp.Or(map[string]string{"tex": render.LaTeX, "md": render.Markdown}[extension], extension)
	if o.format == "" && slices.Contains(tableFormats, implied) {
		o.format = implied
	}
	o.unknownExtension = o.format == "" && extension != "" && extension != "txt"
	o.format = cmp.Or(o.format, "table")
	o.laidOut = o.width > 0 || o.isForPaper()
	switch {
	case !slices.Contains(tableFormats, o.format):
		return usagef("unknown format %q %s", o.format, phrase.Hint(o.format, tableFormats))
	case render.IsBinary(o.format) && o.output == "" && console.IsTerminal(stdout):
		return usagef("%s is a binary format; name a file with -o", o.format)
	}
	return nil
}

// writeTable writes an Arrow file as the flags ask. The sweep and the metrics are as for paper.Read.
func (a *app) writeTable(o tableOutput, file *io.SectionReader, spec *sweep.Spec, metrics []sweep.Metric) error {
	r, err := artifacts.NewTableReader(file)
	if err != nil {
		return err
	}
	names, err := paper.Columns(r.Columns, o.columns)
	if err != nil {
		return usagef("--columns: %w", err)
	}
	if o.unknownExtension {
		a.console.Printf("%s gets plain text, since pcsweep writes no %s files; for another format, use .csv, .json, .parquet or --format.", o.output, filepath.Ext(o.output))
	}
	if o.laidOut {
		t, err := paper.Read(r, spec, metrics)
		if err != nil {
			return err
		}
		return a.writeSheet(o, t, names)
	}
	if names != nil {
		if file, err = render.Select(r, names); err != nil {
			return err
		}
	}
	return a.writeOutput(o.output, func(w io.Writer) error { return render.Table(w, file, o.format) })
}

func (a *app) writeSheet(o tableOutput, t *paper.Table, names []string) error {
	if t.Cut && o.width == 0 {
		return usagef("the table has more than %d rows, too many for %s; use --format csv", paper.MostRows, o.format)
	}
	var sheet render.Sheet
	var leftOut int
	switch {
	case names != nil:
		sheet = t.Sheet(names)
	case o.width > 0:
		sheet, leftOut = t.ForTerminal(o.width)
	default:
		sheet, leftOut = t.ForPaper()
	}
	if err := a.writeOutput(o.output, func(w io.Writer) error { return sheet.Write(w, o.format) }); err != nil {
		return err
	}
	if t.Cut {
		a.console.Printf("These are the first %d rows; --format table prints them all.", paper.MostRows)
	}
	if leftOut > 0 {
		a.console.Printf("%s left out; choose with --columns, or see all with --format table.", phrase.Count(leftOut, "column"))
	}
	return nil
}

// writeOutput writes to standard output or a file. A regular file is replaced
// only once the new content is whole.
func (a *app) writeOutput(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(a.out)
	}
	target := path + "." + rand.Text()[:8] + ".part"
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		target = path
	}
	f, err := os.Create(target)
	if err != nil {
		return usagef("cannot write %s: %s", path, phrase.CannotWrite(err))
	}
	err = errors.Join(write(f), f.Close())
	if target == path {
		return err
	}
	defer os.Remove(target)
	if err != nil {
		return err
	}
	return os.Rename(target, path)
}
