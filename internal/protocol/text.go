package protocol

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/pcsweep/pcsweep/internal/phrase"
)

// Markdown makes text safe for the Temporal UI, which renders summaries and
// details as Markdown: names from users must stay text there.
func Markdown(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		switch {
		case r < ' ':
			r = ' '
		case strings.ContainsRune("\\`*_[]<>#|~!&@$", r):
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// Bullets returns lines of text as a Markdown list. A program's last lines become a code block after their item.
func Bullets(lines []string) (list string) {
	for _, line := range lines {
		text, log := splitLog(line)
		if log == nil {
			list += "- " + Markdown(text) + "\n"
		} else {
			list += "- " + Markdown(text) + strings.TrimSpace(LogEnds) + "\n" + codeBlock(log)
		}
	}
	return list
}

// codeBlock has a fence that is longer than any backticks in the lines, so none can end it.
// It interrupts the list, since within an item the UI would join its lines.
func codeBlock(lines []string) string {
	fence := "```"
	for strings.Contains(strings.Join(lines, " "), fence) {
		fence += "`"
	}
	block := "\n" + fence + "\n"
	for _, line := range lines {
		block += strings.Join(strings.FieldsFunc(line, unicode.IsControl), " ") + "\n"
	}
	return block + fence + "\n\n"
}

// Summary is a sweep in one line of Markdown.
func (in SweepInput) Summary() string {
	summary := fmt.Sprintf("%.60s: %d trials", in.Run.Name, in.Trials*len(in.Datasets))
	if !in.NoData {
		summary += fmt.Sprintf(" on %.80s", phrase.Some(in.Datasets))
	}
	return Markdown(summary)
}

// Details describes a sweep in Markdown.
func (in SweepInput) Details() string { return in.Link() + Bullets(in.About) }

// These would end a link's address.
var addressEscaper = strings.NewReplacer("<", "%3C", ">", "%3E", `\`, "%5C", " ", "%20", "\n", "", "\r", "")

// Link is a paragraph of Markdown that leads to the run's page in the dashboard, or "".
func (in SweepInput) Link() string {
	if in.Dashboard == "" {
		return ""
	}
	return "[Open in the dashboard](<" + addressEscaper.Replace(in.Dashboard) + ">)\n\n"
}
