// Package render writes result tables in the formats that users ask for.
package render

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/pqarrow"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/table"
)

// Formats lists the formats that Table writes.
var Formats = []string{"table", "csv", "json", "arrow", "parquet"}

// IsBinary reports whether a format would garble a terminal.
func IsBinary(format string) bool { return format == "arrow" || format == "parquet" }

// Table converts an Arrow IPC file.
func Table(w io.Writer, file *io.SectionReader, format string) error {
	r, err := artifacts.NewTableReader(file)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 1<<16)
	switch format {
	case "table":
		err = writeAligned(out, r)
	case "csv":
		err = writeCSV(out, r)
	case "json":
		err = writeJSON(out, r)
	case "arrow":
		_, err = io.Copy(out, io.NewSectionReader(file, 0, file.Size()))
	case "parquet":
		err = writeParquet(out, r)
	default:
		err = fmt.Errorf("unknown format %q", format)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

func writeAligned(w io.Writer, r *artifacts.TableReader) error {
	a := NewAligned(w)
	rows := 0
	var names []any
	for _, c := range r.Columns {
		names = append(names, c.Name)
	}
	a.Row(names...)
	err := r.Rows(func(row table.Row) error {
		a.Row(row...)
		const heldRows = 10_000 // aligning more would only cost memory
		rows++
		if rows%heldRows == 0 {
			return a.Flush()
		}
		return nil
	})
	return errors.Join(err, a.Flush())
}

func writeCSV(w io.Writer, r *artifacts.TableReader) error {
	out := csv.NewWriter(w)
	fields := make([]string, len(r.Columns))
	for i, c := range r.Columns {
		fields[i] = inert(c.Name)
	}
	if err := out.Write(fields); err != nil {
		return err
	}
	err := r.Rows(func(row table.Row) error {
		for i, cell := range row {
			switch v := cell.(type) {
			case nil:
				fields[i] = ""
			case string:
				fields[i] = inert(v)
			default:
				fields[i] = string(appendJSON(nil, v))
			}
		}
		return out.Write(fields)
	})
	out.Flush()
	return errors.Join(err, out.Error())
}

// inert puts an apostrophe before text that a spreadsheet would run as a
// formula. A number such as -1 is harmless, and stays as it is.
func inert(text string) string {
	start := strings.TrimLeft(text, " \t\r\n")
	if start == "" || !strings.ContainsRune("=+-@", rune(start[0])) {
		return text
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil && strings.Trim(text, "+-.0123456789eE") == "" {
		return text
	}
	return "'" + text
}

// writeJSON writes one array of objects, a row on each line, with the keys in column order.
func writeJSON(w io.Writer, r *artifacts.TableReader) error {
	keys := make([][]byte, len(r.Columns))
	for i, c := range r.Columns {
		keys[i] = append(appendJSON(nil, c.Name), ':')
	}
	line := []byte("[")
	err := r.Rows(func(row table.Row) error {
		if len(line) == 0 {
			line = append(line, ',')
		}
		line = append(line, "\n{"...)
		for i, cell := range row {
			line = append(appendJSON(append(line, keys[i]...), cell), ',')
		}
		line[len(line)-1] = '}'
		_, err := w.Write(line)
		line = line[:0]
		return err
	})
	if err == nil {
		_, err = w.Write(append(line, "\n]\n"...))
	}
	return err
}

func appendJSON(dst []byte, cell any) []byte {
	encoded, err := json.Marshal(cell)
	if err != nil { // a list that holds a NaN
		return append(dst, "null"...)
	}
	return append(dst, encoded...)
}

func writeParquet(w io.Writer, r *artifacts.TableReader) error {
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy), parquet.WithMaxRowGroupLength(1<<20))
	out, err := pqarrow.NewFileWriter(r.Schema(), w, properties, pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema()))
	if err != nil {
		return err
	}
	return errors.Join(r.Batches(out.WriteBuffered), out.Close())
}
