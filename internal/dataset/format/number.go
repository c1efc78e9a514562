package format

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// plainNumber parses digits with at most a sign, a decimal mark and an exponent.
func plainNumber(b []byte, mark byte) (float64, bool) {
	i := 0
	if len(b) > 0 && (b[0] == '-' || b[0] == '+') {
		i = 1
	}
	var mantissa uint64
	digits, markAt := 0, -1
	for ; i < len(b); i++ {
		if d := b[i] - '0'; d <= 9 {
			mantissa = mantissa*10 + uint64(d)
			digits++
		} else if b[i] == mark && markAt < 0 {
			markAt = i
		} else {
			break
		}
	}
	if digits == 0 || i < len(b) && b[i]|0x20 != 'e' {
		return 0, false
	}
	if i == len(b) && digits < len(powersOfTen) {
		// Both operands are exact, so the quotient is correctly rounded.
		x := float64(mantissa)
		if markAt >= 0 {
			x /= powersOfTen[len(b)-1-markAt]
		}
		if b[0] == '-' {
			x = -x
		}
		return x, true
	}
	if mark != '.' && markAt >= 0 {
		b[markAt] = '.'
		defer func() { b[markAt] = mark }()
	}
	x, err := strconv.ParseFloat(string(b), 64)
	return x, (err == nil || math.IsInf(x, 0)) && bytes.IndexByte(b[i:], '_') < 0
}

// Numbers with groups of thousands, for each decimal mark.
var grouped = map[byte]*regexp.Regexp{
	'.': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,'’ \x{a0}\x{202f}\x{2009}]\d{3})+(\.\d*)?$`),
	',': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.'’ \x{a0}\x{202f}\x{2009}]\d{3})+(,\d*)?$`),
}

// dressedNumber parses a number as a spreadsheet shows it: in groups of
// thousands, as a percentage, with a currency sign, or negative in parentheses.
func dressedNumber(text string, mark byte) (float64, bool) {
	if !strings.ContainsFunc(text, unicode.IsDigit) {
		return 0, false
	}
	text = strings.ReplaceAll(width.Fold.String(text), "−", "-")
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' {
		text = "-" + text[1:len(text)-1]
	}
	text, percent := strings.CutSuffix(text, "%")
	text, negative := strings.CutPrefix(text, "-")
	text = strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) })
	if grouped[mark].MatchString(text) {
		text = strings.Map(func(r rune) rune {
			if r == rune(mark) || r == '-' || r >= '0' && r <= '9' {
				return r
			}
			return -1
		}, text)
	}
	if negative {
		text = "-" + text
	}
	if percent {
		text += "e-2" // exact, where a division would round twice
	}
	return plainNumber([]byte(text), mark)
}

// tidy makes a cell's bytes into text: decoded, composed and trimmed.
func tidy(b []byte) string {
	if !utf8.Valid(b) {
		b, _ = charmap.Windows1252.NewDecoder().Bytes(b) // it maps every byte
	}
	return strings.TrimFunc(norm.NFC.String(string(b)), func(r rune) bool {
		return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b'
	})
}

// literal reads a cell that is not a plain number. If it is no number of any
// kind and not missing, isText is set.
func literal(text string, mark byte) (cell float64, isText bool) {
	switch strings.ToLower(text) {
	case "", "na", "n/a", "n.a.", ".", "#n/a", "<na>", "nan", "-nan", "?", "null", `\n`:
		return Missing, false
	case "inf", "+inf", "infinity", "+infinity", "∞":
		return math.Inf(1), false
	case "-inf", "-infinity", "-∞":
		return math.Inf(-1), false
	}
	x, isNumber := dressedNumber(text, mark)
	return x, !isNumber
}

// cellParser turns a file's fields into cells.
type cellParser struct {
	texts *Texts
	mark  byte
	// known spares repeated words the slow path.
	known map[string]float64
	// dressed is the first number that had a currency or percent sign.
	dressed string
}

func newCellParser(texts *Texts, mark byte) *cellParser {
	return &cellParser{texts: texts, mark: mark, known: map[string]float64{}}
}

func (p *cellParser) parse(field []byte) float64 {
	if x, ok := plainNumber(field, p.mark); ok {
		return x
	}
	cell, seen := p.known[string(field)]
	if !seen {
		text := tidy(field)
		var isText bool
		if cell, isText = literal(text, p.mark); isText {
			cell = p.texts.cell(text)
		} else if p.dressed == "" && strings.ContainsFunc(text, func(r rune) bool { return r == '%' || unicode.Is(unicode.Sc, r) }) {
			p.dressed = text
		}
		const mostKnown = 1 << 16
		if len(p.known) < mostKnown {
			p.known[string(field)] = cell
		}
	}
	return cell
}

// verbatim reads a name or identifier, whose digits a float might not keep apart.
func (p *cellParser) verbatim(field []byte) float64 {
	if x := p.parse(field); math.IsNaN(x) || math.Abs(x) < 1<<53 {
		return x
	}
	return p.texts.cell(tidy(field))
}

// IsNumberWith reports whether text would be a number with the given decimal mark.
func IsNumberWith(text string, mark byte) bool {
	_, ok := dressedNumber(text, mark)
	return ok
}

// binaryNumber admits a float from a binary format, where a NaN has any payload.
func binaryNumber(x float64) float64 {
	if math.IsNaN(x) {
		return Missing
	}
	return x
}

// widen returns the number that a float32 prints as, so that a table gives the
// same cells whether it was saved as float32 or as text.
func widen(x float32) float64 {
	if float64(x) == math.Trunc(float64(x)) && math.Abs(float64(x)) <= 1<<24 || math.IsNaN(float64(x)) {
		return binaryNumber(float64(x))
	}
	var digits [24]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], float64(x), 'e', -1, 32)), 64)
	return wide
}
