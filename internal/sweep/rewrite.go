package sweep

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// OverrideComment starts each line by which a run's source records an override, which follows as a JSON string.
const OverrideComment = "# --set "

// Rewriting says how a sweep file is to change so that it serves in another place.
type Rewriting struct {
	// Overrides are as for Parse.
	Overrides []string
	// Datasets names the data sets that stay. One that has keys here, as a YAML mapping, keeps only its name and its params.
	Datasets map[string]string
}

// Rewrite returns a sweep file with some changes. It has no comments, and every other value reads as it did.
func Rewrite(source string, v Vocabulary, changes Rewriting) (string, error) {
	const file = "sweep.yaml"
	spec, err := Parse(file, []byte(source), v, changes.Overrides...)
	if err != nil {
		return "", err
	}
	root, _ := readYAML(file, []byte(source)) // none of these fails, now that Parse has not
	for _, override := range changes.Overrides {
		_ = root.override(override)
	}
	if listed := root.get("datasets"); listed != nil {
		study, _ := v.study(root.get("study"))
		kept := &node{kind: list}
		for _, item := range listed.each() {
			d, _ := v.dataset(spec, study, item)
			keys, stays := changes.Datasets[d.Name]
			if !stays {
				continue
			}
			if keys != "" {
				if item, err = replaceDataset(item, d.Name, keys); err != nil {
					return "", err
				}
			}
			kept.items = append(kept.items, item)
		}
		root.set([]string{"datasets"}, kept)
	}
	var text strings.Builder
	root.writeBlock(&text)
	return text.String(), nil
}

func replaceDataset(old *node, name, keys string) (*node, error) {
	replacement, err := readYAML(name, []byte(keys))
	if err != nil {
		return nil, err
	}
	key := &node{kind: scalar, text: "name"}
	replacement.fields = slices.Insert(replacement.fields, 0, field{key, &node{kind: scalar, text: name, quoted: true}})
	if params := old.get("params"); params != nil {
		replacement.set([]string{"params"}, params)
	}
	return replacement, nil
}

// writeBlock gives a line to each key of a file, and to each parameter and data set.
func (n *node) writeBlock(out *strings.Builder) {
	for _, f := range n.fields {
		out.WriteString(f.key.flow() + ":")
		switch {
		case f.key.text == "params" && f.value.fields != nil:
			for _, param := range f.value.fields {
				out.WriteString("\n  " + param.key.flow() + ": " + param.value.flow())
			}
		case f.key.text == "datasets":
			for _, item := range f.value.items {
				out.WriteString("\n  - " + item.flow())
			}
		default:
			out.WriteString(" " + f.value.flow())
		}
		out.WriteString("\n")
	}
}

// needsNoQuotes matches every number and every word that YAML gives a type. Any other scalar is text, with quotes or without.
var needsNoQuotes = regexp.MustCompile(`^[-+]?[\w./][\w./+-]*$`)

// flow writes a node on one line.
func (n *node) flow() string {
	var parts []string
	switch n.kind {
	case null:
		return n.text
	case list:
		for _, item := range n.items {
			parts = append(parts, item.flow())
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case mapping:
		for _, f := range n.fields {
			parts = append(parts, f.key.flow()+": "+f.value.flow())
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	if !n.quoted && needsNoQuotes.MatchString(n.text) {
		return n.text
	}
	return strconv.Quote(n.text)
}
