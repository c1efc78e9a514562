package render

import (
	"strings"
	"unicode"
)

var markdown = markup{
	text:   MarkdownText,
	number: unchanged,
	bold:   func(text string) string { return "**" + text + "**" },
	null:   "-",
}

// MarkdownText escapes all that Markdown would take for markup within a line.
func MarkdownText(text string) string {
	letters := []rune(Printable(text))
	inWord := func(i int) bool {
		return i >= 0 && i < len(letters) && (unicode.IsLetter(letters[i]) || unicode.IsDigit(letters[i]))
	}
	var escaped strings.Builder
	for i, letter := range letters {
		// An underscore inside a word is no emphasis, and names are full of those.
		mayEmphasise := letter == '_' && (!inWord(i-1) || !inWord(i+1))
		if mayEmphasise || strings.ContainsRune("\\`*[]<>|~&$", letter) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(letter)
	}
	return escaped.String()
}

func (s Sheet) writeMarkdown(out *strings.Builder) {
	writeLine := func(cells []string) { out.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	for i, line := range markdown.lines(s) {
		writeLine(line)
		if i > 0 {
			continue
		}
		rule := make([]string, len(line))
		for j, heading := range line {
			rule[j] = strings.Repeat("-", max(len([]rune(heading)), 3))
			if s.Columns[j].Numeric {
				rule[j] = rule[j][1:] + ":"
			}
		}
		writeLine(rule)
	}
}
