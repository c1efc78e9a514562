package reference

import (
	"regexp"
	"strings"
)

// page is a Markdown page that is written block by block.
type page struct{ blocks []string }

func newPage(title string) *page {
	p := &page{}
	p.add("<!-- Generated from the code by `" + Regenerate + "`. Do not edit. -->")
	p.add("# " + title)
	return p
}

func (p *page) add(block string) { p.blocks = append(p.blocks, block) }

func (p *page) addTable(header []string, rows [][]string) {
	lines := []string{tableLine(header), strings.Repeat("|---", len(header)) + "|"}
	for _, row := range rows {
		lines = append(lines, tableLine(row))
	}
	p.add(strings.Join(lines, "\n"))
}

func (p *page) String() string { return strings.Join(p.blocks, "\n\n") + "\n" }

func tableLine(cells []string) string {
	line := "|"
	for _, cell := range cells {
		if cell != "" {
			line += " " + strings.ReplaceAll(cell, "|", `\|`)
		}
		line += " |"
	}
	return line
}

func code(text string) string { return "`" + text + "`" }

func codes(texts []string) (marked []string) {
	for _, text := range texts {
		marked = append(marked, code(text))
	}
	return marked
}

func link(text, target string) string { return "[" + text + "](" + target + ")" }

var notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

// anchor is the link to a heading of the same page, as GitHub makes it.
func anchor(heading string) string {
	words := notInAnchor.ReplaceAllString(heading, "")
	return "#" + strings.ReplaceAll(strings.ToLower(words), " ", "-")
}

// either joins choices as "a, b or c".
func either(choices []string) string {
	last := len(choices) - 1
	if last < 1 {
		return strings.Join(choices, "")
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}
