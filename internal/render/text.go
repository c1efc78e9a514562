package render

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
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

// Duration returns seconds as people say them.
func Duration(seconds float64) string {
	switch d := time.Duration(min(seconds, 1e9) * float64(time.Second)); {
	case seconds < 9.95:
		return fmt.Sprintf("%.1fs", seconds)
	case d < time.Hour:
		return d.Round(time.Second).String()
	case d < 72*time.Hour:
		return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
	}
	return fmt.Sprintf("%.0f days", seconds/(24*60*60))
}

// Bytes returns a size in KiB, MiB or GiB.
func Bytes(n float64) string {
	switch {
	case n <= 1023<<10:
		return fmt.Sprintf("%.0f KiB", math.Ceil(n/(1<<10)))
	case n < 1<<30:
		return fmt.Sprintf("%.0f MiB", math.Ceil(n/(1<<20)))
	}
	return fmt.Sprintf("%.1f GiB", n/(1<<30))
}
