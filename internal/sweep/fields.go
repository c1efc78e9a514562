package sweep

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/table"
)

// setter stores the value of the named key.
type setter func(key string, value *node) error

// keys maps the keys that a mapping may have to their setters.
type keys map[string]setter

// read applies the setters, and reports every fault that it finds.
func (k keys) read(n *node, what string) error {
	if n.kind != mapping {
		return n.errorf("expected a mapping of %ss, such as `name: value`, and found %s%s", what, n.kind, k.mappingAdvice(n))
	}
	var faults []error
	for _, f := range n.fields {
		if set := k[f.key.text]; set != nil {
			faults = append(faults, set(f.key.text, f.value))
		} else {
			faults = append(faults, f.key.errorf("unknown %s %q %s", what, f.key.text, phrase.Hint(f.key.text, slices.Sorted(maps.Keys(k)))))
		}
	}
	return errors.Join(faults...)
}

// mappingAdvice says how to turn a value into the mapping that was expected.
func (k keys) mappingAdvice(n *node) string {
	const fewKeys = 16
	switch {
	case strings.ContainsAny(n.text, ":="):
		return "; put a colon and a space after the name"
	case n.kind == list && len(n.items) > 0 && n.items[0].kind == mapping:
		return "; remove the dashes or brackets around its keys"
	case len(k) > 0 && len(k) <= fewKeys:
		return "; its keys are " + strings.Join(slices.Sorted(maps.Keys(k)), ", ")
	}
	return ""
}

// value returns the canonical text of a single value.
func (p Param) value(n *node) (string, error) {
	if p.isLiteral(n) {
		return n.literal()
	}
	if n.isNullWord() && len(p.Default) == 1 {
		return p.Default[0], nil
	}
	if n.kind != scalar {
		return "", n.errorf("%s takes a single value, and has %s", p.Name, n.kind)
	}
	text, err := p.canonical(n.text)
	if err != nil {
		return "", n.errorf("%v", err)
	}
	return p.spell(text, whole.MatchString(n.text)), nil
}

// one returns a setter for a single value that p describes.
func one(p Param, store func(canonical string)) setter {
	return func(key string, n *node) error {
		p.Name = key
		text, err := p.value(n)
		if err == nil {
			store(text)
		}
		return err
	}
}

func text(into *string, choices ...string) setter {
	return one(Param{Type: table.Text, Choices: choices}, func(s string) { *into = s })
}

func texts(into *[]string) setter {
	return func(key string, n *node) error {
		*into = make([]string, len(n.each()))
		for i, item := range n.each() {
			if err := text(&(*into)[i])(key, item); err != nil {
				return err
			}
		}
		return nil
	}
}

func checkedText(into *string, check func(string) error) setter {
	return func(key string, n *node) error {
		if err := text(into)(key, n); err != nil {
			return err
		}
		if err := check(*into); err != nil {
			return n.errorf("%v", err)
		}
		return nil
	}
}

func boolean(into *bool) setter {
	return one(Param{Type: table.Bool}, func(s string) { *into = s == "true" })
}

func integer(into *int, low, high float64) setter {
	return one(Param{Type: table.Int, Min: low, Max: high}, func(s string) { *into, _ = strconv.Atoi(s) })
}

func shareParam(zeroAllowed bool) Param {
	return Param{Type: table.Float, Max: 1, OpenMin: !zeroAllowed, OpenMax: true}
}

func share(into *float64, zeroAllowed bool) setter {
	return one(shareParam(zeroAllowed), func(s string) { *into = parseFloat(s) })
}

// duration takes a bare number as seconds.
func duration(into *time.Duration) setter {
	return func(key string, n *node) (err error) {
		written := strings.ReplaceAll(n.text, " ", "")
		if _, err := strconv.ParseFloat(written, 64); err == nil {
			written += "s"
		}
		if *into, err = time.ParseDuration(written); err != nil || *into <= 0 {
			return n.errorf("%s must be a time above 0, such as 90s, 20m or 1h30m", key)
		}
		return nil
	}
}
