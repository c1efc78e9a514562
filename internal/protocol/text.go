package protocol

import (
	"fmt"
	"strings"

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

// Bullets returns lines of text as a Markdown list.
func Bullets(lines []string) (list string) {
	for _, line := range lines {
		list += "- " + Markdown(line) + "\n"
	}
	return list
}

// Summary is a sweep in one line of Markdown.
func (in SweepInput) Summary() string {
	return Markdown(fmt.Sprintf("%.60s: %d trials on %.80s", in.Run.Name, in.Trials*len(in.Datasets), phrase.Some(in.Datasets)))
}
