package render

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Printable escapes control characters, so that text from a file cannot steer a terminal.
func Printable(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// Aligned writes rows in aligned columns.
type Aligned struct{ w *tabwriter.Writer }

// NewAligned returns a writer whose rows appear at Flush.
func NewAligned(w io.Writer) Aligned { return Aligned{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)} }

// Row adds a row.
func (a Aligned) Row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = Printable(short(cell))
	}
	fmt.Fprintln(a.w, strings.Join(texts, "\t"))
}

// Flush writes the rows so far.
func (a Aligned) Flush() error { return a.w.Flush() }

// short returns a cell for people to read.
func short(cell any) string {
	switch v := cell.(type) {
	case nil:
		return "-"
	case float64:
		return strconv.FormatFloat(v, 'g', 5, 64)
	case []float64:
		return fmt.Sprintf("%.4g", v)
	}
	return fmt.Sprint(cell)
}
