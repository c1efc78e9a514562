package sweep

func rangeSchema() schema {
	return titled("Range", object(schema{
		"from":  help{text: "The first value"}.of(anyNumber.Schema()),
		"to":    help{text: "The end. It is a value too, unless `step` passes over it"}.of(anyNumber.Schema()),
		"step":  help{text: "The distance between two values", byDefault: "`1` for whole numbers"}.of(anyNumber.Schema()),
		"count": help{text: "The number of values, in place of `step`"}.of(wholeSchema(2, MaxTrials)),
		"log": help{
			text:      "With `count`, whether the values are evenly spaced on a logarithmic scale",
			byDefault: code(false),
		}.of(boolSchema()),
		"when": whenKey(),
	}, "from", "to"))
}

func distributionSchema() schema {
	return titled("Distribution", object(schema{
		"min":  help{text: "The lowest value that a search may try"}.of(anyNumber.Schema()),
		"max":  help{text: "The highest value that a search may try"}.of(anyNumber.Schema()),
		"log":  help{text: "Whether values are drawn on a logarithmic scale", byDefault: code(false)}.of(boolSchema()),
		"when": whenKey(),
	}, "min", "max"))
}

// orConditional also allows the values under `values`, beside a `when`.
func orConditional(values schema) schema {
	conditional := object(schema{
		"values": help{text: "The values to try", typeWords: "whatever the parameter takes"}.of(anyOf(values)),
		"when":   whenKey(),
	}, "values")
	return anyOf(values, titled("Conditional values", conditional))
}

func whenKey() schema {
	return help{
		text:      "The values of other parameters with which this one is swept",
		byDefault: "always",
		page:      "sweep-file.md#conditions-and-exceptions",
	}.of(ref("rule"))
}
