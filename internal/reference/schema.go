package reference

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// schema has the keywords of JSON Schema that the sweep file's uses.
type schema struct {
	Ref                string `json:"$ref"`
	Title, Description string
	Manual             string `json:"x-manual"`
	TypeWords          string `json:"x-type"`

	Type                               any // a name, or a list of names
	Enum                               []any
	Pattern                            string
	Minimum, Maximum                   *float64
	ExclusiveMinimum, ExclusiveMaximum *float64

	Properties, Definitions           map[string]*schema
	Items, AdditionalProperties, Then *schema
	AnyOf, AllOf                      []*schema
	Required                          []string
}

// UnmarshalJSON takes a boolean or a tuple for a schema that says nothing.
func (s *schema) UnmarshalJSON(text []byte) error {
	type fields schema // without this method
	if text[0] != '{' {
		return nil
	}
	return json.Unmarshal(text, (*fields)(s))
}

func readSchema(built map[string]any) (*schema, error) {
	text, err := json.Marshal(built)
	if err != nil {
		return nil, err
	}
	s := &schema{}
	err = json.Unmarshal(text, s)
	return s, err
}

// resolve follows a reference to a definition of the root, or to a property of one.
func (s *schema) resolve(root *schema) *schema {
	if s.Ref == "" {
		return s
	}
	path := strings.TrimPrefix(s.Ref, "#/definitions/")
	definition, property, isProperty := strings.Cut(path, "/properties/")
	if isProperty {
		return root.Definitions[definition].Properties[property]
	}
	return root.Definitions[definition]
}

// forms says in words what a value may be, with one entry for each choice.
func (s *schema) forms(root *schema) (forms []string) {
	s = s.resolve(root)
	switch {
	case s.TypeWords != "":
		return []string{s.TypeWords}
	case s.Title != "":
		return []string{link(s.mappingName(), anchor(s.Title))}
	case s.Enum != nil:
		return s.choices()
	case s.AnyOf == nil:
		return s.plainType()
	}
	for _, form := range s.AnyOf {
		forms = union(forms, form.forms(root))
	}
	return forms
}

// underKey reports whether a mapping's title is the one key that it stands under.
func underKey(title string) bool { return strings.HasPrefix(title, "`") }

func (s *schema) mappingName() string {
	if underKey(s.Title) {
		return "mapping"
	}
	return strings.ToLower(s.Title)
}

// choices leaves out the spellings of a boolean that only some readers of YAML need.
func (s *schema) choices() (choices []string) {
	if slices.Contains(s.Enum, any(true)) {
		return []string{"boolean"}
	}
	if slices.Contains(s.Enum, any(false)) {
		return []string{code("false")}
	}
	for _, value := range s.Enum {
		choices = append(choices, code(fmt.Sprint(value)))
	}
	return choices
}

// plainType goes by the first type. The others are there for what YAML may read the same value as.
func (s *schema) plainType() []string {
	first := s.Type
	if several, isList := s.Type.([]any); isList {
		first = several[0]
	}
	switch first {
	case "integer":
		return []string{"integer" + s.bounds()}
	case "number":
		return []string{"real" + s.bounds()}
	case "array":
		return []string{"list"}
	case "object":
		return []string{"mapping"}
	case "string":
		if s.Pattern != "" {
			return []string{"path"}
		}
		return []string{"text"}
	}
	return nil
}

// bounds writes a number's range as an interval, with round brackets at its open ends.
func (s *schema) bounds() string {
	low := cmp.Or(s.Minimum, s.ExclusiveMinimum)
	high := cmp.Or(s.Maximum, s.ExclusiveMaximum)
	switch {
	case low == nil:
		return ""
	case high == nil && s.Minimum == nil:
		return " > " + number(*low)
	case high == nil:
		return " ≥ " + number(*low)
	}
	opening := "["
	if s.Minimum == nil {
		opening = "("
	}
	closing := "]"
	if s.Maximum == nil {
		closing = ")"
	}
	return " in " + opening + number(*low) + ", " + number(*high) + closing
}

// number is the shorter of a number's plain and scientific forms, as a sweep file would have it.
func number(x float64) string {
	plain := strconv.FormatFloat(x, 'f', -1, 64)
	scientific := strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(x, 'e', -1, 64))
	if len(plain) > len(scientific)+3 {
		return scientific
	}
	return plain
}

// union appends those of the items that the list lacks.
func union(list, items []string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
