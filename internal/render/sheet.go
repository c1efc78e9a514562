package render

import (
	"io"
	"strings"
	"unicode/utf8"
)

// The formats of a Sheet, beside its plain text.
const (
	LaTeX    = "latex"
	Markdown = "markdown"
)

// Sheet is a table for people to read, whose numbers are already rounded.
type Sheet struct {
	Columns []SheetColumn
	// Groups has the place of each row that starts a group, after the first.
	Groups map[int]bool
}

// SheetColumn has a cell for each row.
type SheetColumn struct {
	Heading string
	// Numeric is set if the cells' texts are numbers as strconv writes them.
	Numeric bool
	Cells   []Cell
}

// Cell is a value, and perhaps an interval around it. An empty Text is a null.
type Cell struct {
	Text, Low, High string
	Bold            bool
}

// markup is how a format spells the parts of a cell.
type markup struct {
	text, number, bold func(string) string
	null               string
}

func unchanged(text string) string { return text }

var plain = markup{text: Printable, number: unchanged, bold: unchanged, null: "-"}

func (m markup) cell(c Cell, numeric bool) string {
	if c.Text == "" {
		return m.null
	}
	if !numeric {
		return m.text(c.Text)
	}
	text := m.number(c.Text)
	if c.Bold {
		text = m.bold(text)
	}
	if c.Low != "" && c.High != "" {
		text += " [" + m.number(c.Low) + ", " + m.number(c.High) + "]"
	}
	return text
}

// column returns the heading and then the cells, and the width of the longest.
func (m markup) column(c SheetColumn) (texts []string, width int) {
	texts = []string{m.text(c.Heading)}
	for _, cell := range c.Cells {
		texts = append(texts, m.cell(cell, c.Numeric))
	}
	for _, text := range texts {
		width = max(width, utf8.RuneCountInString(text))
	}
	return texts, width
}

// lines returns the headings and then each row. The cells of a column are padded to one width.
func (m markup) lines(s Sheet) (lines [][]string) {
	for _, column := range s.Columns {
		texts, width := m.column(column)
		if lines == nil {
			lines = make([][]string, len(texts))
		}
		for i, text := range texts {
			padding := strings.Repeat(" ", width-utf8.RuneCountInString(text))
			lines[i] = append(lines[i], text+padding)
		}
	}
	return lines
}

const columnGap = "  "

// Width is the room that the column takes in plain text, with the gap after it.
func (c SheetColumn) Width() int {
	_, width := plain.column(c)
	return width + len(columnGap)
}

// Write writes the sheet as LaTeX or Markdown, and in any other format as plain text.
func (s Sheet) Write(w io.Writer, format string) error {
	var out strings.Builder
	switch format {
	case LaTeX:
		s.writeLaTeX(&out)
	case Markdown:
		s.writeMarkdown(&out)
	default:
		for _, line := range plain.lines(s) {
			out.WriteString(strings.TrimRight(strings.Join(line, columnGap), " ") + "\n")
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}
