package protocol

import "strings"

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
