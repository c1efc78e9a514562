package sweep

import (
	"fmt"
	"math"
	"strings"

	"github.com/pcsweep/pcsweep/internal/table"
)

// schema is a part of a JSON Schema.
type schema = map[string]any

// Schema returns the sweep file's JSON Schema, in the draft that editors know best.
// Rules that tie one key to another are left to Parse.
func (v Vocabulary) Schema() map[string]any {
	definitions := schema{
		"range":        rangeSchema(),
		"distribution": distributionSchema(),
		"rule":         schema{"type": "object", "minProperties": 1},
	}
	var studies []schema
	for i, study := range v.Studies {
		chosen := schema{"properties": schema{"study": schema{"const": study.Name}}}
		if i > 0 { // only the first is chosen by leaving the key out
			chosen["required"] = []string{"study"}
		}
		studies = append(studies, schema{"if": chosen, "then": v.studySchema(study)})
		definitions[study.Name+"-params"] = study.form().paramsSchema(study, ref("distribution"))
		definitions[study.Name+"-values"] = study.form().paramsSchema(study)
	}
	return schema{
		"$schema":     "http://json-schema.org/draft-07/schema#",
		"title":       "pcsweep sweep file",
		"type":        "object",
		"properties":  schema{"study": v.studyKey()},
		"allOf":       studies,
		"definitions": definitions,
	}
}

func rulesSchema() schema {
	return anyOf(ref("rule"), schema{"type": []string{"array", "null"}, "items": ref("rule")})
}

// numbersSchema allows one or a list of values and ranges, or else one of the other forms.
func numbersSchema(value schema, others []schema) schema {
	listed := oneOrList(anyOf(value, ref("range")))
	return anyOf(append([]schema{listed}, others...)...)
}

// Schema describes one value. Readers of YAML disagree on whether 1e-3 and yes are text, so both forms pass.
func (p Param) Schema() map[string]any {
	switch {
	case p.Type == table.Bool:
		return schema{"enum": []any{true, false, "true", "false", "yes", "no", "on", "off"}}
	case p.Choices != nil:
		return schema{"enum": p.Choices}
	case p.Type == table.Text:
		return schema{"type": []string{"string", "number", "boolean"}}
	}
	s := schema{"type": []string{"number", "string"}, "pattern": decimal.String()}
	if p.Type == table.Int {
		s["type"] = []string{"integer", "string"}
	}
	bound := func(closed, open string, isOpen bool, at float64) {
		if isOpen {
			s[open] = at
		} else if math.Abs(at) < math.MaxFloat64 {
			s[closed] = at
		}
	}
	bound("minimum", "exclusiveMinimum", p.OpenMin, p.Min)
	bound("maximum", "exclusiveMaximum", p.OpenMax, p.Max)
	return s
}

func textSchema(choices ...string) schema { return Param{Type: table.Text, Choices: choices}.Schema() }

// textsSchema is the one kind of list that may be empty.
func textsSchema() schema { return anyOf(textSchema(), schema{"type": "array", "items": textSchema()}) }

func boolSchema() schema { return Param{Type: table.Bool}.Schema() }

func wholeSchema(low, high float64) schema {
	return Param{Type: table.Int, Min: low, Max: high}.Schema()
}

func object(properties schema, required ...string) schema {
	s := schema{"type": "object", "properties": properties, "additionalProperties": false}
	if required != nil {
		s["required"] = required
	}
	return s
}

// titled names a mapping, which then has a section of its own in the manual's reference.
func titled(title string, s schema) schema {
	s["title"] = title
	return s
}

// help describes a key, to editors and in the manual's reference.
type help struct {
	text string
	// byDefault is in words, since many defaults depend on other keys.
	byDefault string
	// typeWords, if set, replace the type that the reference would read from the schema.
	typeWords string
	// page is where the manual says more, relative to docs.
	page string
}

// DefaultLabel stands between a key's meaning and its default, in the schema's descriptions.
const DefaultLabel = " Default: "

func (h help) of(s schema) schema {
	s["description"] = h.text + "."
	setDefault(s, h.byDefault)
	if h.typeWords != "" {
		s["x-type"] = h.typeWords
	}
	if h.page != "" {
		s["x-manual"] = h.page
	}
	return s
}

// setDefault replaces the default in a key's description, or with "" removes it.
func setDefault(s schema, byDefault string) {
	description, _, _ := strings.Cut(s["description"].(string), DefaultLabel)
	if byDefault != "" {
		description += DefaultLabel + byDefault + "."
	}
	s["description"] = description
}

// code marks a value in help as one that a sweep file can have.
func code(value any) string { return fmt.Sprintf("`%v`", value) }

func ref(definition string) schema { return schema{"$ref": "#/definitions/" + definition} }

func anyOf(forms ...schema) schema { return schema{"anyOf": forms} }

func listOf(item schema) schema { return schema{"type": "array", "items": item, "minItems": 1} }

func oneOrList(item schema) schema { return anyOf(item, listOf(item)) }
