package sweep

import (
	"maps"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/table"
)

// schema is a part of a JSON Schema.
type schema = map[string]any

// Schema returns the sweep file's JSON Schema, in the draft that editors know best.
// Rules that tie one key to another are left to Parse.
func (v Vocabulary) Schema() map[string]any {
	var names []string
	var studies []schema
	definitions := schema{
		"range": object(schema{
			"from": anyNumber.schema(), "to": anyNumber.schema(), "step": anyNumber.schema(),
			"count": wholeSchema(2, MaxTrials), "log": boolSchema(),
		}, "from", "to"),
		"distribution": object(schema{"min": anyNumber.schema(), "max": anyNumber.schema(), "log": boolSchema()}, "min", "max"),
	}
	for i, study := range v.Studies {
		is := schema{"properties": schema{"study": schema{"const": study.Name}}}
		if i > 0 {
			is["required"] = []string{"study"}
		}
		names, studies = append(names, study.Name), append(studies, schema{"if": is, "then": v.studySchema(study)})
		definitions[study.Name+"-params"], definitions[study.Name+"-values"] = study.paramsSchema(ref("distribution")), study.paramsSchema()
	}
	return schema{
		"$schema": "http://json-schema.org/draft-07/schema#", "title": "pcsweep sweep file", "type": "object",
		"properties": schema{"study": about("The kind of trial", textSchema(names...))}, "allOf": studies, "definitions": definitions,
	}
}

func (v Vocabulary) studySchema(study Study) schema {
	seed := seedParam.schema()
	devices := slices.DeleteFunc([]string{CPU, CUDA}, func(device string) bool { return study.CheckDevice(device) != nil })
	k := schema{
		"study": true, "name": about("What status and results call the sweep; by default the file's name", textSchema()),
		"datasets":         about("Catalogue names, paths, or mappings", oneOrList(v.datasetSchema(study))),
		"seeds":            about("A count, which means 0 to count − 1, or a list or range", anyOf(wholeSchema(1, MaxTrials), ref("range"), listOf(anyOf(seed, ref("range"))))),
		"params":           ref(study.Name + "-params"),
		"split":            about("Shares of the rows that are held out, and a seed that fixes them", object(schema{"test": shareParam(false).schema(), "validation": shareParam(true).schema(), "seed": seed})),
		"pool":             about("The pool that trains, on a cluster", textSchema()),
		"device":           about("Where trials train", textSchema(devices...)),
		"parallelism":      about("The most trials that train at once", wholeSchema(1, MaxTrials)),
		"keep_models":      about("Whether trained models are stored", boolSchema()),
		"keep_checkpoints": about("Whether each trial's last state is kept, so that a longer one can go on from it", boolSchema()),
		"metric":           about("What ranks configurations", textSchema(study.metricNames()...)),
		"goal":             about("Which end of the metric is better", textSchema(string(Max), string(Min))),
		"baseline":         about("The method that the others are compared with", textSchema(study.defaults("").Axis(MethodParam).Choices...)),
		"explain":          about("Whether and how trained models are explained", study.explainSchema()),
		"search": about("How configurations are chosen and stopped", object(schema{
			"algorithm": textSchema(algorithms...), "configurations": wholeSchema(1, MaxTrials), "seed": seed, "batch": wholeSchema(1, mostAdaptive),
			"stopping": object(schema{"algorithm": textSchema(halving), "min_epochs": wholeSchema(1, MaxTrials), "factor": wholeSchema(2, mostFactor)}),
		})),
	}
	if !study.RunsCommand {
		return object(k, "datasets")
	}
	k["command"] = about("The program and its arguments, with placeholders such as {seed}", oneOrList(schema{"type": []string{"string", "number", "boolean", "object"}}))
	k["inputs"] = about("Files and folders that are shipped with the program", anyOf(textsSchema(), schema{"type": "null"}))
	k["revision"] = about("Any text; changing it makes every trial a new one", textSchema())
	k["timeout"] = about("The longest that a trial may take, such as 20m", textSchema())
	return object(k, "command", "metric")
}

func (v Vocabulary) datasetSchema(study Study) schema {
	common := schema{"name": textSchema(), "params": ref(study.Name + "-values")}
	file := schema{
		"from": textSchema(v.Catalogue...), "format": textSchema(v.Formats...), "missing": textSchema(FillMissing, DropMissing, RefuseMissing),
		"delimiter": textSchema(v.Delimiters...), "decimal": textSchema(v.Decimals...), "header": anyOf(boolSchema(), wholeSchema(1, math.MaxFloat64)),
		"drop": textsSchema(), "keep": textsSchema(),
	}
	for _, key := range []string{"path", "test_path", "label_path", "test_label_path", "label", "group", "sheet"} {
		file[key] = textSchema()
	}
	maps.Copy(file, common)
	forms := []schema{textSchema(slices.Concat(v.Catalogue, study.Drawn)...), {"type": "string", "pattern": `[./\\]`}, object(file)}
	for _, generator := range v.generatorsOf(study) {
		k := maps.Clone(common)
		k["generate"] = textSchema(generator)
		for _, p := range v.Generators[generator] {
			k[p.Name] = p.schema()
		}
		forms = append(forms, object(k, "generate"))
	}
	return anyOf(forms...)
}

// paramsSchema allows values and ranges, and any other forms of a number that are given.
func (study Study) paramsSchema(others ...schema) schema {
	if study.RunsCommand {
		free := schema{"type": []string{"string", "number", "boolean"}}
		return schema{"type": []string{"object", "null"}, "additionalProperties": anyOf(append([]schema{oneOrList(anyOf(free, ref("range")))}, others...)...)}
	}
	k := schema{}
	for _, p := range study.Params {
		values := oneOrList(p.schema())
		if p.Numeric() {
			values = anyOf(append([]schema{oneOrList(anyOf(p.schema(), ref("range")))}, others...)...)
		}
		k[p.Name] = about(p.Help+". "+p.Usage(), values)
	}
	params := object(k)
	params["type"] = []string{"object", "null"}
	return params
}

func (study Study) explainSchema() schema {
	if len(study.Explainers) == 0 {
		return schema{"enum": []any{false, "false", "no", "off"}}
	}
	return anyOf(boolSchema(), object(schema{
		"explainers": oneOrList(textSchema(study.Explainers...)), "rows": wholeSchema(1, mostExplained), "background": wholeSchema(1, mostExplained),
		"coalitions": wholeSchema(2, mostCoalitions), "local": wholeSchema(0, mostExplained),
		"datasets": oneOrList(textSchema()), "seeds": oneOrList(anyOf(seedParam.schema(), ref("range"))),
		"methods": ref(study.Name + "-values/properties/" + MethodParam), "params": ref(study.Name + "-values"),
	}))
}

// schema describes one value. Readers of YAML disagree on whether 1e-3 and yes are text, so both forms pass.
func (p Param) schema() schema {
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

func textSchema(choices ...string) schema { return Param{Type: table.Text, Choices: choices}.schema() }

// textsSchema is the one kind of list that may be empty.
func textsSchema() schema { return anyOf(textSchema(), schema{"type": "array", "items": textSchema()}) }

func boolSchema() schema { return Param{Type: table.Bool}.schema() }

func wholeSchema(low, high float64) schema {
	return Param{Type: table.Int, Min: low, Max: high}.schema()
}

func object(properties schema, required ...string) schema {
	s := schema{"type": "object", "properties": properties, "additionalProperties": false}
	if required != nil {
		s["required"] = required
	}
	return s
}

func about(description string, s schema) schema {
	s["description"] = description
	return s
}

func ref(definition string) schema { return schema{"$ref": "#/definitions/" + definition} }

func anyOf(forms ...schema) schema { return schema{"anyOf": forms} }

func listOf(item schema) schema { return schema{"type": "array", "items": item, "minItems": 1} }

func oneOrList(item schema) schema { return anyOf(item, listOf(item)) }
