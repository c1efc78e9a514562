package render

import (
	"strconv"
	"strings"
)

var latex = markup{
	text:   latexText,
	number: latexNumber,
	bold:   latexBold,
	null:   "--",
}

// Beside the characters that are commands, these are the ones that the default fonts print as others,
// that join their neighbours, or that the line break before them would take for its own argument.
var latexEscapes = strings.NewReplacer(
	`\`, `\textbackslash{}`, `&`, `\&`, `%`, `\%`, `$`, `\$`, `#`, `\#`, `_`, `\_`, `{`, `\{`, `}`, `\}`,
	`~`, `\textasciitilde{}`, `^`, `\textasciicircum{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`"`, `\texttt{"}`, "`", `\textasciigrave{}`, `''`, `'{}'{}`, `--`, `-{}-{}`, `[`, `{[}`, `]`, `{]}`, `*`, `{*}`,
)

func latexText(text string) string { return latexEscapes.Replace(Printable(text)) }

// latexNumber gives a number a true minus sign, and a power of ten in place of its exponent.
func latexNumber(number string) string {
	mantissa, exponent, scientific := strings.Cut(number, "e")
	if scientific {
		power, _ := strconv.Atoi(exponent) // strconv wrote it
		return "$" + mantissa + `\times10^{` + strconv.Itoa(power) + "}$"
	}
	if strings.HasPrefix(number, "-") {
		return "$" + number + "$"
	}
	return number
}

func latexBold(text string) string {
	if strings.Contains(text, "$") { // \textbf alone leaves mathematics thin
		text = `\boldmath` + text
	}
	return `\textbf{` + text + "}"
}

func (s Sheet) writeLaTeX(out *strings.Builder) {
	out.WriteString("% Needs \\usepackage{booktabs}.\n\\begin{tabular}{")
	for _, column := range s.Columns {
		if column.Numeric {
			out.WriteString("r")
		} else {
			out.WriteString("l")
		}
	}
	out.WriteString("}\n\\toprule\n")
	for i, line := range latex.lines(s) {
		out.WriteString(strings.Join(line, " & ") + ` \\` + "\n")
		// The headings are line 0, so the next line is row i.
		if i == 0 || s.Groups[i] {
			out.WriteString("\\midrule\n")
		}
	}
	out.WriteString("\\bottomrule\n\\end{tabular}\n")
}
