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
	number := anyNumber.schema()
	definitions := schema{
		"range":        object(schema{"from": number, "to": number, "step": number, "count": wholeSchema(2, MaxTrials), "log": boolSchema(), "when": ref("rule")}, "from", "to"),
		"distribution": object(schema{"min": number, "max": number, "log": boolSchema(), "when": ref("rule")}, "min", "max"),
		"rule":         schema{"type": "object", "minProperties": 1},
	}
	var names []string
	var studies []schema
	for i, study := range v.Studies {
		chosen := schema{"properties": schema{"study": schema{"const": study.Name}}}
		if i > 0 { // only the first is chosen by leaving the key out
			chosen["required"] = []string{"study"}
		}
		names = append(names, study.Name)
		studies = append(studies, schema{"if": chosen, "then": v.studySchema(study)})
		definitions[study.Name+"-params"] = study.form().paramsSchema(study, ref("distribution"))
		definitions[study.Name+"-values"] = study.form().paramsSchema(study)
	}
	return schema{
		"$schema":     "http://json-schema.org/draft-07/schema#",
		"title":       "pcsweep sweep file",
		"type":        "object",
		"properties":  schema{"study": about("The kind of trial", textSchema(names...))},
		"allOf":       studies,
		"definitions": definitions,
	}
}

func (v Vocabulary) studySchema(study Study) schema {
	seed := seedParam.schema()
	seeds := anyOf(wholeSchema(1, MaxTrials), ref("range"), listOf(anyOf(seed, ref("range"))))
	split := object(schema{
		"test":       shareParam(false).schema(),
		"validation": shareParam(true).schema(),
		"seed":       seed,
		"folds":      about("Cross-validation: consecutive seeds test on the folds of one shuffling", wholeSchema(2, mostFolds)),
	})
	devices := slices.DeleteFunc([]string{CPU, CUDA}, func(device string) bool { return study.CheckDevice(device) != nil })
	methods := study.defaults("").Axis(MethodParam).Choices
	shared := schema{
		"study":            true,
		"name":             about("What status and results call the sweep; by default the file's name", textSchema()),
		"datasets":         about("Catalogue names, paths, or mappings", oneOrList(v.datasetSchema(study))),
		"seeds":            about("A count, which means 0 to count − 1, or a list or range", seeds),
		"params":           ref(study.Name + "-params"),
		"split":            about("Shares of the rows that are held out, and a seed that fixes them", split),
		"pool":             about("The pool that trains, on a cluster", textSchema()),
		"device":           about("Where trials train", textSchema(devices...)),
		"parallelism":      about("The most trials that train at once", wholeSchema(1, MaxTrials)),
		"keep_models":      about("Whether trained models are stored", boolSchema()),
		"keep_checkpoints": about("Whether each trial's last state is kept, so that a longer one can go on from it", boolSchema()),
		"metric":           about("What ranks configurations; several give a Pareto front", study.metricSchema()),
		"goal":             about("Which end of each metric is better", oneOrList(textSchema(string(Max), string(Min)))),
		"constraints":      about("Bounds on a configuration's means, such as latency_ms <= 20", anyOf(textsSchema(), schema{"type": "null"})),
		"baseline":         about("The method that the others are compared with", textSchema(methods...)),
		"tune":             about("The parameters that are chosen for each method on validation rows", anyOf(textsSchema(), schema{"type": "null"})),
		"explain":          about("Whether and how trained models are explained", study.explainSchema()),
		"exclude":          about("Combinations of values that are left out", rulesSchema()),
		"include":          about("Configurations that are tried besides the others", rulesSchema()),
		"search":           about("How configurations are chosen and stopped", searchSchema()),
	}
	maps.Copy(shared, sharingSchema())
	return study.form().fileSchema(shared)
}

func rulesSchema() schema {
	return anyOf(ref("rule"), schema{"type": []string{"array", "null"}, "items": ref("rule")})
}

// orConditional also allows the values under `values`, beside a `when`.
func orConditional(values schema) schema {
	return anyOf(values, object(schema{"values": values, "when": ref("rule")}, "values"))
}

func searchSchema() schema {
	stopping := object(schema{
		"algorithm":  textSchema(stoppingRules...),
		"min_epochs": wholeSchema(1, MaxTrials),
		"factor":     wholeSchema(2, mostFactor),
		"perturb":    about("The parameters that pbt changes", textsSchema()),
	})
	return object(schema{
		"algorithm":      textSchema(algorithms...),
		"mode":           about("Whether it decides whenever a slot is free, or once a round has ended", textSchema(asyncMode, roundsMode)),
		"configurations": wholeSchema(1, MaxTrials),
		"seed":           seedParam.schema(),
		"batch":          wholeSchema(1, mostAdaptive),
		"time":           about("No configuration is proposed after this time, such as 2h", textSchema()),
		"target":         about("No configuration is proposed once one has this score", anyNumber.schema()),
		"start":          about("The first configurations", rulesSchema()),
		"race":           about("Whether only configurations that may still win get further seeds", boolSchema()),
		"learn":          about("Whether the sampler sees the stored trials of other runs", boolSchema()),
		"confirm":        about("The number of fresh seeds on which the winner is scored again", wholeSchema(0, mostConfirmations)),
		"stopping":       stopping,
	})
}

// metricSchema allows one metric, or a list that starts with one.
func (study Study) metricSchema() schema {
	first := textSchema(study.metricNames()...)
	several := schema{"type": "array", "items": []schema{first}, "additionalItems": textSchema(study.furtherNames()...)}
	several["minItems"] = 1
	several["maxItems"] = mostMetricsJudged
	return anyOf(first, several)
}

func (v Vocabulary) datasetSchema(study Study) schema {
	common := schema{"name": textSchema(), "params": ref(study.Name + "-values")}
	file := schema{
		"from":      textSchema(v.Catalogue...),
		"task":      about("Whether the label is a class or a number", textSchema(study.tasks()...)),
		"format":    textSchema(v.Formats...),
		"missing":   textSchema(FillMissing, DropMissing, RefuseMissing),
		"delimiter": textSchema(v.Delimiters...),
		"decimal":   textSchema(v.Decimals...),
		"header":    anyOf(boolSchema(), wholeSchema(1, math.MaxFloat64)),
		"transpose": about("Whether the file has a column for each sample", boolSchema()),
		"drop":      textsSchema(),
		"keep":      textsSchema(),
	}
	for _, key := range []string{"path", "test_path", "label_path", "test_label_path", "label_key", "label", "group", "sheet"} {
		file[key] = textSchema()
	}
	maps.Copy(file, common)

	name := textSchema(slices.Concat(v.Catalogue, study.Drawn)...)
	path := schema{"type": "string", "pattern": `[./\\]`}
	forms := []schema{name, path, object(file)}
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

// numbersSchema allows one or a list of values and ranges, or else one of the other forms.
func numbersSchema(value schema, others []schema) schema {
	listed := oneOrList(anyOf(value, ref("range")))
	return anyOf(append([]schema{listed}, others...)...)
}

func (study Study) explainSchema() schema {
	if len(study.Explainers) == 0 {
		return schema{"enum": []any{false, "false", "no", "off"}}
	}
	return anyOf(boolSchema(), object(schema{
		"explainers": oneOrList(textSchema(study.Explainers...)),
		"rows":       wholeSchema(1, mostExplained),
		"background": wholeSchema(1, mostExplained),
		"coalitions": wholeSchema(2, mostCoalitions),
		"local":      wholeSchema(0, mostExplained),
		"datasets":   oneOrList(textSchema()),
		"seeds":      oneOrList(anyOf(seedParam.schema(), ref("range"))),
		"methods":    ref(study.Name + "-values/properties/" + MethodParam),
		"params":     ref(study.Name + "-values"),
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
