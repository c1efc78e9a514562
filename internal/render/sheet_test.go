package render

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func written(t Fataler, s Sheet, format string) string {
	var out strings.Builder
	Check(t, s.Write(&out, format))
	return out.String()
}

func TestASheetInEachFormat(t *testing.T) {
	sheet := Sheet{Groups: map[int]bool{2: true}, Columns: []SheetColumn{
		{Heading: "a_b", Cells: []Cell{{Text: "5% & _x_"}, {Text: "[1]|"}, {}}},
		{Heading: "y", Numeric: true, Cells: []Cell{{Text: "0.5", Low: "-0.1", High: "1.1", Bold: true}, {Text: "-2e-05", Bold: true}, {Text: "3"}}},
	}}
	for format, want := range map[string]string{
		LaTeX: `% Needs \usepackage{booktabs}. \begin{tabular}{lr} \toprule a\_b & y \\ \midrule 5\% \& \_x\_ & \textbf{0.5} [$-0.1$, 1.1] \\ ` +
			`{[}1{]}\textbar{} & \textbf{\boldmath$-2\times10^{-5}$} \\ \midrule -- & 3 \\ \bottomrule \end{tabular}`,
		Markdown: `| a_b | y | | ---------- | ------------------: | | 5% \& \_x\_ | **0.5** [-0.1, 1.1] | | \[1\]\| | **-2e-05** | | - | 3 |`,
		"table":  `a_b y 5% & _x_ 0.5 [-0.1, 1.1] [1]| -2e-05 - 3`,
	} {
		got := strings.Join(strings.Fields(written(t, sheet, format)), " ")
		dashes := regexp.MustCompile(`---+`)
		if dashes.ReplaceAllString(got, "---") != dashes.ReplaceAllString(want, "---") {
			t.Errorf("%s:\n got %s\nwant %s", format, got, want)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	latexEscape := regexp.MustCompile(`\\[&%$#_{}]|\\text[a-z]+\{"?\}|\{[][*]?\}`)
	markdownEscape := regexp.MustCompile(`\\[[:punct:]]`)
	letters := []rune("ab1 \n\\&%$#_{}~^<>|\"`'-[]*é")
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom(letters)).Draw(r, "text")
		if left := latexEscape.ReplaceAllString(latexText(text), ""); strings.ContainsAny(left, "\n\\&%$#_{}~^<>|\"`[]*") {
			r.Errorf("LaTeX has %q", latexText(text))
		}
		escaped := MarkdownText(text)
		if left := markdownEscape.ReplaceAllString(escaped, ""); strings.ContainsAny(left, "\n\\&$~<>|`[]*") {
			r.Errorf("Markdown has %q", escaped)
		}
		if back := markdownEscape.ReplaceAllStringFunc(escaped, func(s string) string { return s[1:] }); back != Printable(text) {
			r.Errorf("Markdown reads %q", back)
		}
	})
}
