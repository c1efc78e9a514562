package sweep

import "fmt"

// Error is a fault in a sweep file.
type Error struct {
	Position string // FILE:LINE:COLUMN
	Cause    string
}

func (e *Error) Error() string { return e.Position + ": " + e.Cause }

type kind string

const (
	null    kind = "nothing"
	scalar  kind = "a single value"
	list    kind = "a list"
	mapping kind = "a mapping"
)

// node is a YAML value. A scalar keeps its text, since YAML's own typing reads
// 1e-3 as a string and 010 as eight.
type node struct {
	kind   kind
	at     position
	text   string
	quoted bool // or otherwise marked as text
	items  []*node
	fields []field
	size   int // nodes below it, with aliases written out
}

type field struct{ key, value *node }

type position struct {
	file         string
	line, column int
}

func (p position) String() string {
	if p.line == 0 { // a flag
		return p.file
	}
	return fmt.Sprintf("%s:%d:%d", p.file, p.line, p.column)
}

func (n *node) errorf(format string, args ...any) error {
	return &Error{n.at.String(), fmt.Sprintf(format, args...)}
}

func (n *node) get(key string) *node {
	for _, f := range n.fields {
		if f.key.text == key {
			return f.value
		}
	}
	return nil
}

// each returns a list's items, or else the node itself.
func (n *node) each() []*node {
	if n.kind == list {
		return n.items
	}
	return []*node{n}
}

// isNullWord tells a null that is written out from a key with nothing after it.
func (n *node) isNullWord() bool { return n.kind == null && n.text == Null }

// find follows some keys, and returns an empty node if one is missing.
func (n *node) find(keys ...string) *node {
	for _, key := range keys {
		inner := n.get(key)
		if inner == nil {
			return &node{kind: null, at: n.at}
		}
		n = inner
	}
	return n
}
