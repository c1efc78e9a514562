package sweep

import (
	"errors"
	"slices"
	"strings"
)

// override replaces a key of the file by KEY=VALUE, where the value is YAML and the key a path with dots.
func (n *node) override(setting string) error {
	at := position{file: "--set " + setting}
	key, written, found := strings.Cut(setting, "=")
	if !found || key == "" || n.kind != mapping {
		return &Error{at.String(), "write KEY=VALUE, such as seeds=3 or params.learning_rate=[0.1,0.01]"}
	}
	value, err := readYAML(at.file, []byte(written))
	if fault, ok := errors.AsType[*Error](err); ok {
		return &Error{at.String(), fault.Cause} // a flag has no lines
	}
	value.place(at)
	path := strings.Split(key, ".")
	if params := n.get("params"); params != nil && params.get(key) != nil && n.get(key) == nil {
		path = []string{"params", key}
	} else if name, isParam := strings.CutPrefix(key, "params."); isParam { // its name may have dots
		path = []string{"params", name}
	}
	n.set(path, value)
	return nil
}

// place makes a flag the position of a value and all its parts.
func (n *node) place(at position) {
	n.at = at
	for _, item := range n.items {
		item.place(at)
	}
	for _, f := range n.fields {
		f.key.place(at)
		f.value.place(at)
	}
}

// set copies the mappings on its way, since an alias may share them.
func (n *node) set(path []string, value *node) {
	if len(path) > 1 {
		inner := &node{kind: mapping, at: value.at}
		if old := n.get(path[0]); old != nil {
			inner.fields = slices.Clone(old.fields)
		}
		inner.set(path[1:], value)
		value = inner
	}
	if i := slices.IndexFunc(n.fields, func(f field) bool { return f.key.text == path[0] }); i >= 0 {
		n.fields[i].value = value
		return
	}
	n.fields = append(n.fields, field{&node{kind: scalar, at: value.at, text: path[0]}, value})
}
