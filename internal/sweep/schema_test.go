package sweep_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// judges returns what the parser and the schema say of a sweep file.
func judges(t *testing.T) func(Fataler, string) (parsed, validated error) {
	read := func(t Fataler, text []byte) any { return Must(jsonschema.UnmarshalJSON(bytes.NewReader(text)))(t) }
	v, compiler := registry.Vocabulary(), jsonschema.NewCompiler()
	Check(t, compiler.AddResource("sweep.json", read(t, Must(json.Marshal(v.Schema()))(t))))
	schema := Must(compiler.Compile("sweep.json"))(t)
	return func(t Fataler, text string) (parsed, validated error) {
		_, parsed = sweep.Parse("s.yaml", []byte(text), v)
		return parsed, schema.Validate(read(t, Must(yaml.YAMLToJSON([]byte(text)))(t)))
	}
}

func TestTheManualsSweepFilesAreValid(t *testing.T) {
	judge, files := judges(t), Blocks(t, "yaml")
	for _, name := range slices.Concat(Must(filepath.Glob(Path("examples", "*.yaml")))(t), Must(filepath.Glob(Path("examples", "code", "*.yaml")))(t), []string{Path("k8s", "job", "sweep.yaml")}) {
		files = append(files, Block{File: name, Text: TextOf(t, name)})
	}
	for _, file := range files {
		if strings.HasPrefix(file.Text, "params:") {
			file.Text += heart
		}
		if parsed, validated := judge(t, file.Text); parsed != nil || validated != nil {
			t.Errorf("%s: the parser says %v, and the schema %v", file.File, parsed, validated)
		}
	}
	if len(files) < 20 {
		t.Errorf("found only %d files", len(files))
	}
}

func TestSchemaAndParserAgreeOnSingleValues(t *testing.T) {
	judge := judges(t)
	places := []string{
		"seeds: %s", "seeds: [%s]", "parallelism: %s", "keep_models: %s", "device: %s", "goal: %s", "baseline: %s", "split: {test: %s}",
		"split: {validation: %s}", "split: {seed: %s}", "explain: {rows: %s}", "explain: {coalitions: %s}", "explain: {explainers: %s}",
		"search: {stopping: {factor: %s}}", "search: {batch: %s}", "%s: 1", "params: {%s: 1}",
	}
	for _, p := range registry.Vocabulary().Studies[0].Params {
		params := "split: {validation: 0.2}\nparams: {" + p.Name // patience needs validation rows
		places = append(places, params+": %s}", params+": [%s]}")
	}
	values := strings.Fields("-1 0 0.5 1 1.5 2 101 1001 true no cuda min pcsinit saliency xavier plateau leaky-relu subset word")
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			text := heart + fmt.Sprintf(rapid.SampledFrom(places).Draw(t, "place"), rapid.SampledFrom(values).Draw(t, "value"))
			if parsed, validated := judge(t, text); (parsed == nil) != (validated == nil) {
				t.Fatalf("%q: the parser says %v, and the schema %v", text, parsed, validated)
			}
		}
	})
}

func TestSchemaAndParserAgreeOnShapes(t *testing.T) {
	judge := judges(t)
	const pcr, command = "study: pcr\ndatasets: [isotropic]\n", "study: command\ncommand: [x]\nmetric: m\n"
	search := "search: {algorithm: random, configurations: 2}\nparams: {noise: {min: 0, max: 1}}\n"
	for _, place := range []string{
		"datasets: %s", heart + "seeds: %s", heart + "search: {algorithm: random, configurations: 2}\nparams: {freeze: %s}", heart + "keep_models: %s", heart + "explain: {seeds: %s}",
		heart + "explain: {datasets: %s}", heart + search + "explain: {params: {noise: %s}}", "datasets: [{from: heart, params: {noise: %s}}]",
		"datasets: [{path: a.csv, drop: %s}]", "datasets: [{path: a.csv, keep: %s}]", pcr + "explain: %s", pcr + "device: %s",
		command + "explain: %s", command + "inputs: %s",
	} {
		for _, value := range []string{"[]", "{min: 0, max: 1}", "true", "'true'", "false", "cuda"} {
			if strings.Contains(place, "explain: {datasets") && value != "[]" {
				continue // a name depends on another key
			}
			text := fmt.Sprintf(place, value)
			if parsed, validated := judge(t, text); (parsed == nil) != (validated == nil) {
				t.Errorf("%q: the parser says %v, and the schema %v", text, parsed, validated)
			}
		}
	}
}

// The parser's keys are written as those of a `keys` literal, or as k["name"].
func TestSchemaHasTheParsersKeys(t *testing.T) {
	want, got := map[string]bool{}, map[string]bool{}
	add := func(e ast.Expr) {
		if literal, ok := e.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			want[Must(strconv.Unquote(literal.Value))(t)] = true
		}
	}
	for _, name := range Must(filepath.Glob("*.go"))(t) {
		if strings.HasPrefix(name, "schema") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		for n := range ast.Preorder(Must(parser.ParseFile(token.NewFileSet(), name, nil, 0))(t)) {
			if literal, ok := n.(*ast.CompositeLit); ok && fmt.Sprint(literal.Type) == "keys" {
				for _, entry := range literal.Elts {
					add(entry.(*ast.KeyValueExpr).Key)
				}
			} else if index, ok := n.(*ast.IndexExpr); ok && fmt.Sprint(index.X) == "k" {
				add(index.Index)
			}
		}
	}
	want["values"], want["when"] = true, true // which are taken off before a parameter's values are read
	var visit func(part any)
	visit = func(part any) {
		switch part := part.(type) {
		case []any:
			for _, item := range part {
				visit(item)
			}
		case map[string]any:
			properties, _ := part["properties"].(map[string]any)
			for key := range properties {
				got[key] = true
			}
			visit(slices.Collect(maps.Values(part)))
		}
	}
	// Without parameters and generators' settings, which both take from the declarations.
	bare := sweep.Vocabulary{Studies: []sweep.Study{{Explainers: []string{"x"}, Drawn: []string{"y"}}, {Form: sweep.UserProgram}}}
	var whole any
	Check(t, json.Unmarshal(Must(json.Marshal(bare.Schema()))(t), &whole))
	if visit(whole); !maps.Equal(got, want) {
		t.Errorf("the schema has\n%v\nand the parser\n%v", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
}

// A default that the schema gives as one value is checked by writing it out, which must change nothing.
func TestSchemaHasTheParsersDefaults(t *testing.T) {
	v := registry.Vocabulary()
	parse := func(overrides ...string) string {
		spec := Must(sweep.Parse("s.yaml", []byte(heart), v, overrides...))(t)
		return string(Must(json.Marshal(spec))(t))
	}
	oneValue := regexp.MustCompile(sweep.DefaultLabel + "`([^`]*)`\\.$")
	checked := 0
	var visit func(part map[string]any, path string, parents ...string)
	visit = func(part map[string]any, path string, parents ...string) {
		forms, _ := part["anyOf"].([]map[string]any)
		for _, form := range forms {
			visit(form, path, parents...)
		}
		properties, _ := part["properties"].(map[string]any)
		for name, property := range properties {
			key := strings.TrimPrefix(path+"."+name, ".")
			if key == "datasets" { // an override cannot reach into a list
				continue
			}
			described := property.(map[string]any)
			if match := oneValue.FindStringSubmatch(fmt.Sprint(described["description"])); match != nil {
				checked++
				if parse(slices.Concat(parents, []string{key + "=" + match[1]})...) != parse(parents...) {
					t.Errorf("the default of %s is not %s", key, match[1])
				}
			}
			visit(described, key, key+"={}")
		}
	}
	studies := v.Schema()["allOf"].([]map[string]any)
	visit(studies[0]["then"].(map[string]any), "")
	if checked < 20 {
		t.Errorf("checked only %d defaults", checked)
	}
}
