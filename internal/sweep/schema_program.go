package sweep

import "maps"

// programSchema adds the keys of a user's program to the shared ones, and gives some of those other defaults.
func programSchema(shared schema) schema {
	// YAML reads a bare {seed} as a mapping.
	argument := schema{"type": []string{"string", "number", "boolean", "object"}}
	sources := titled("`metrics`", object(schema{
		"stdout": help{
			text: "Regular expressions that are matched against each printed line. Each named group is a metric",
		}.of(oneOrList(textSchema())),
		"tensorboard": help{text: "A folder of TensorBoard's event files"}.of(textSchema()),
		"csv":         help{text: "A CSV file with a header, or a folder of them"}.of(textSchema()),
	}))
	own := schema{
		"command": help{
			text: "The program and its arguments, with placeholders such as `{seed}`. Give this or `function`",
			page: "command.md#arguments",
		}.of(oneOrList(argument)),
		"function": help{
			text: "A Python function to call in place of a command, as `module:name`",
			page: "command.md#functions",
		}.of(textSchema()),
		"python": help{text: "The interpreter that calls the function", byDefault: "`python3`"}.of(textSchema()),
		"args": help{
			text:      "How `{args}` spells the parameters",
			byDefault: code(argsStyles[0]),
			page:      "command.md#arguments",
		}.of(textSchema(argsStyles...)),
		"root": help{
			text:      "The folder that files are shipped from. The program runs in a copy of it",
			byDefault: "the sweep file's folder",
		}.of(textSchema()),
		"inputs": help{
			text: "Further files, folders and patterns to ship with the program",
			page: "command.md#edited-code",
		}.of(anyOf(textsSchema(), schema{"type": "null"})),
		"outputs": help{text: "Files, folders and patterns to keep with each trial", page: "command.md#outputs"}.of(textsSchema()),
		"env": help{
			text: "Environment variables for the program. Values may have placeholders",
		}.of(schema{"type": "object", "additionalProperties": textSchema()}),
		"metrics": help{
			text: "Where the program prints or writes its metrics, besides `$PCSWEEP_METRICS`",
			page: "command.md#metrics",
		}.of(sources),
		"reduce": help{text: "Which epoch stands for a trial", byDefault: code(LastEpoch)}.of(textSchema(LastEpoch, BestEpoch)),
		"warm": help{
			text:      "Whether Python trials start with their libraries loaded",
			byDefault: code(warmAuto),
			page:      "command.md#warm-starts",
		}.of(anyOf(boolSchema(), textSchema(warmAuto))),
		"revision": help{text: "Any text. Change it to compute every trial again"}.of(textSchema()),
		"timeout":  help{text: "The longest that one process may run, such as `20m`. A bare number is seconds"}.of(textSchema()),
	}
	maps.Copy(shared, own)
	setDefault(shared["datasets"].(schema), "one named `none`, with no rows")
	setDefault(shared["seeds"].(schema), "`1` with `{args}` or `function`, else "+code(defaultSeeds))
	setDefault(shared["goal"].(schema), "by the metric's name")
	setDefault(shared["metric"].(schema), "")
	file := object(shared, "metric")
	file["oneOf"] = []schema{{"required": []string{"command"}}, {"required": []string{"function"}}}
	return file
}
