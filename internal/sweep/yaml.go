package sweep

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Real files stay far below these. The parser's work grows with the square of depth.
const (
	maxNodes = 1 << 20
	maxDepth = 64
)

// Text copied from a web page has no-break spaces where YAML needs plain ones.
var pastedSpaces = regexp.MustCompile(`(?m)(^|[-:,])[ \x{a0}]+`)

// Text decodes a sweep file as editors save it: UTF-8 or UTF-16 with a byte
// order mark, or else UTF-8 or Windows-1252, with any line ending.
func Text(source []byte) string {
	fallback := unicode.UTF8.NewDecoder()
	if !utf8.Valid(source) {
		fallback = charmap.Windows1252.NewDecoder()
	}
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(fallback), source) // bad bytes become U+FFFD
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	return pastedSpaces.ReplaceAllStringFunc(text, func(run string) string { return strings.ReplaceAll(run, "\u00a0", " ") })
}

type document struct {
	file    string
	anchors map[string]*node
}

func readYAML(file string, source []byte) (*node, error) {
	d := document{file, map[string]*node{}}
	root := &node{kind: null, at: position{file, 1, 1}}
	if len(source) > MaxFileBytes {
		return nil, root.errorf("a sweep file must not be larger than 1 MiB")
	}
	tokens := lexer.Tokenize(Text(source))
	if err := d.checkDepth(tokens); err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		return nil, d.at(syntax.GetToken()).errorf("not valid YAML: %s; %s", syntax.GetMessage(), syntaxAdvice(syntax.GetMessage()))
	} else if err != nil {
		return nil, root.errorf("not valid YAML: %v", err)
	}
	for _, doc := range parsed.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); directive || doc.Body == nil {
			continue
		}
		if root.kind != null {
			return nil, d.at(doc.Body.GetToken()).errorf("a sweep file holds one YAML document; this starts a second")
		}
		if root, err = d.convert(doc.Body); err != nil {
			return nil, err
		}
	}
	return root, nil
}

// syntaxAdvice goes by the parser's words, since its errors have no kinds.
func syntaxAdvice(message string) string {
	for _, known := range []struct{ words, advice string }{
		{"already defined", "keep one of them, and give several values as a list such as [1, 2]"},
		{"escape character", "put text that has backslashes in single quotes"},
		{"quoted text", "close the quote"},
		{"'\t'", "indent with spaces, not tabs"},
		{"tab character", "indent with spaces, not tabs"},
		{"']'", "close each [ with ], and put commas between the items"},
		{"'}'", "close each { with }, and put commas between the items"},
	} {
		if strings.Contains(message, known.words) {
			return known.advice
		}
	}
	return "check the indentation here and on the next line, and quote any value that has a colon or starts with a symbol"
}

func (d *document) checkDepth(tokens token.Tokens) error {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		default:
			dashes = 0
		}
		if brackets+dashes > maxDepth {
			return d.at(t).errorf("values are nested more than %d deep", maxDepth)
		}
	}
	return nil
}

func (d *document) at(t *token.Token) *node {
	n := &node{kind: null, at: position{d.file, 1, 1}, size: 1}
	if t != nil && t.Position != nil {
		n.at.line = t.Position.Line
		n.at.column = max(t.Position.Column, 1)
	}
	return n
}

func (d *document) convert(from ast.Node) (*node, error) {
	if from == nil {
		return d.at(nil), nil
	}
	n := d.at(from.GetToken())
	switch v := from.(type) {
	case *ast.NullNode:
		if t := v.GetToken(); t != nil && t.Type == token.NullType {
			n.text = Null
		}
	case *ast.TagNode:
		tagged, err := d.convert(v.Value)
		if err == nil && v.GetToken().Value == "!!str" {
			tagged.quoted = true
		}
		return tagged, err
	case *ast.AnchorNode:
		target, err := d.convert(v.Value)
		d.anchors[v.Name.GetToken().Value] = target
		return target, err
	case *ast.AliasNode:
		name := v.Value.GetToken().Value
		if d.anchors[name] == nil {
			return nil, n.errorf("no anchor &%s stands before this alias", name)
		}
		return d.anchors[name], nil
	case *ast.LiteralNode:
		n.kind, n.text, n.quoted = scalar, strings.TrimSpace(v.Value.Value), true
	case *ast.SequenceNode:
		n.kind = list
		for _, value := range v.Values {
			item, err := d.child(n, value)
			if err != nil {
				return nil, err
			}
			n.items = append(n.items, item)
		}
	case *ast.MappingNode:
		return d.mapping(n, v.Values)
	case *ast.MappingValueNode:
		return d.mapping(n, []*ast.MappingValueNode{v})
	case ast.ScalarNode:
		n.kind, n.text = scalar, v.GetToken().Value
		n.quoted = v.GetToken().Type == token.SingleQuoteType || v.GetToken().Type == token.DoubleQuoteType
	default:
		return nil, n.errorf("this form of YAML has no meaning in a sweep file")
	}
	return n, nil
}

func (d *document) child(parent *node, from ast.Node) (*node, error) {
	n, err := d.convert(from)
	if err != nil {
		return nil, err
	}
	parent.size += n.size
	if parent.size > maxNodes {
		return nil, parent.errorf("aliases make this more than %d values", maxNodes)
	}
	return n, nil
}

// mapping also applies merge keys, which never override a key that is written out.
func (d *document) mapping(n *node, pairs []*ast.MappingValueNode) (*node, error) {
	n.kind = mapping
	var merged []field
	for i, pair := range pairs {
		key, err := d.child(n, pair.Key)
		if err != nil {
			return nil, err
		}
		value, err := d.child(n, pair.Value)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			n.at = key.at
		}
		if value.kind == null {
			value = &node{kind: null, at: key.at, text: value.text}
		}
		if !pair.Key.IsMergeKey() {
			n.fields = append(n.fields, field{key, value})
			continue
		}
		for _, source := range value.each() {
			if source.kind != mapping {
				return nil, key.errorf("<< can merge only mappings")
			}
			merged = append(merged, source.fields...)
		}
	}
	n.fields = distinct(append(n.fields, merged...), func(f field) string { return f.key.text })
	return n, nil
}
