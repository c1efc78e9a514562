package sweep

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The ways in which {args} spells a parameter.
const (
	argparseStyle = "argparse"
	clickStyle    = "click"
	hydraStyle    = "hydra"
	wandbStyle    = "wandb"
)

// argsStyles starts with the default.
var argsStyles = []string{argparseStyle, clickStyle, hydraStyle, wandbStyle}

// option returns the arguments that give a parameter a value.
func (c *Command) option(p Param, value string) []string {
	typed := string(p.JSON(value))
	flag := "--" + p.Name
	switch {
	case c.Style == hydraStyle:
		return []string{p.Name + "=" + forHydra(typed)}
	case c.Style == wandbStyle && typed[0] != '"':
		return []string{flag + "=" + asPython(typed)}
	case typed == "false" && c.Negations[p.Name] != "":
		return []string{c.Negations[p.Name]}
	case typed == Null || typed == "false":
		return nil
	case typed == "true":
		return []string{flag}
	case typed[0] != '[':
		return []string{flag + "=" + value}
	}
	var words, repeated []string
	for _, item := range itemsOf(typed) {
		words = append(words, asWord(item))
		repeated = append(repeated, flag+"="+unquote(item))
	}
	if c.Style == clickStyle {
		return repeated
	}
	return append([]string{flag}, words...)
}

// asWord avoids an exponent in a negative number, which argparse would take for an option.
func asWord(item string) string {
	if item[0] != '-' || !strings.Contains(item, "e") {
		return unquote(item)
	}
	digits := strconv.FormatFloat(parseFloat(item), 'f', -1, 64)
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits
}

// itemsOf returns the items of a JSON list, each as JSON.
func itemsOf(list string) (items []string) {
	var raw []json.RawMessage
	_ = json.Unmarshal([]byte(list), &raw) // the parser has made it
	for _, item := range raw {
		items = append(items, string(item))
	}
	return items
}

// unquote returns the text of a JSON string, and any other JSON as it is.
func unquote(typed string) string {
	if typed[0] == '"' {
		_ = json.Unmarshal([]byte(typed), &typed) // the parser has made it
	}
	return typed
}

func spellList(list, separator string, spell func(string) string) string {
	items := itemsOf(list)
	for i, item := range items {
		items[i] = spell(item)
	}
	return "[" + strings.Join(items, separator) + "]"
}

func asPython(typed string) string {
	if word, differs := map[string]string{Null: "None", "true": "True", "false": "False"}[typed]; differs {
		return word
	}
	if typed[0] == '[' {
		return spellList(typed, ", ", asPython)
	}
	return typed
}

var (
	hydraWord = regexp.MustCompile(`^[A-Za-z_/][\w./-]*$`)
	// Hydra takes a backslash for an escape only before a quote or an interpolation.
	beforeInterpolation = regexp.MustCompile(`(\\*)\$\{`)
	beforeQuote         = regexp.MustCompile(`(\\*)('|$)`)
)

// forHydra quotes the text that Hydra would read as a number, a list or an interpolation.
func forHydra(typed string) string {
	if typed[0] == '[' {
		return spellList(typed, ",", forHydra)
	}
	if typed[0] != '"' {
		return typed
	}
	text := unquote(typed)
	if hydraWord.MatchString(text) && !slices.Contains([]string{Null, "true", "false", "inf", "nan"}, strings.ToLower(text)) {
		return text
	}
	text = beforeInterpolation.ReplaceAllString(text, `$1$1\$${`)
	text = beforeQuote.ReplaceAllString(text, `$1$1$2`)
	return "'" + strings.ReplaceAll(text, "'", `\'`) + "'"
}
