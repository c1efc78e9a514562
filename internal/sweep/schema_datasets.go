package sweep

import (
	"maps"
	"math"
	"slices"
)

// datasetSchema describes one entry of `datasets`.
func (v Vocabulary) datasetSchema(study Study) schema {
	common := schema{
		"name": help{
			text:      "What the tables call the data set",
			byDefault: "the name of the file, catalogue entry or generator",
		}.of(textSchema()),
		"params": help{
			text: "Values that replace the sweep's on this data set",
			page: "sweep-file.md#values-for-one-data-set",
		}.of(ref(study.Name + "-values")),
	}
	file := v.fileSchemaKeys(study)
	maps.Copy(file, common)

	name := textSchema(slices.Concat(v.Catalogue, study.Drawn)...)
	path := schema{"type": "string", "pattern": `[./\\]`}
	forms := []schema{name, path, titled("Data set", object(file))}
	for _, generator := range v.generatorsOf(study) {
		generated := maps.Clone(common)
		generated["generate"] = help{text: "The generator"}.of(textSchema(generator))
		for _, p := range v.Generators[generator] {
			generated[p.Name] = help{text: "For " + code(generator) + ": " + p.Help, byDefault: code(p.Default[0])}.of(p.Schema())
		}
		forms = append(forms, titled("Generated data set", object(generated, "generate")))
	}
	return anyOf(forms...)
}

// fileSchemaKeys say where a data set's files are, and how to read them.
func (v Vocabulary) fileSchemaKeys(study Study) schema {
	const labelsPage = "data.md#labels-in-another-file"
	return schema{
		"from":      help{text: "A catalogue entry to start from", page: "data.md#the-catalogue"}.of(textSchema(v.Catalogue...)),
		"path":      help{text: "The data file, relative to the sweep file, or an `s3://` or `https://` address"}.of(textSchema()),
		"test_path": help{text: "A file of test rows, which replaces the random split"}.of(textSchema()),
		"task": help{
			text:      "Whether the label is a class or a number",
			byDefault: code(study.tasks()[0]),
			page:      "data.md#regression",
		}.of(textSchema(study.tasks()...)),
		"label": help{
			text:      "The label's column, by name or by number from 1",
			byDefault: "a column named like class, label, target or y; else the last",
		}.of(textSchema()),
		"label_path":      help{text: "A file of labels, if the data has none", page: labelsPage}.of(textSchema()),
		"test_label_path": help{text: "A file of the test rows' labels", byDefault: "`label_path`", page: labelsPage}.of(textSchema()),
		"label_key": help{
			text:      "The column on which the file of labels is joined to the rows",
			byDefault: "the order of the rows",
			page:      labelsPage,
		}.of(textSchema()),
		"group": help{text: "A column whose equal values stay on one side of a split"}.of(textSchema()),
		"drop":  help{text: "Columns to leave out"}.of(textsSchema()),
		"keep": help{
			text: "Columns to use although they would be left out, as identifiers are",
			page: "data.md#what-is-decided",
		}.of(textsSchema()),
		"missing": help{
			text:      "Whether a missing cell takes the training rows' mean, drops its row, or is an error",
			byDefault: code(FillMissing),
		}.of(textSchema(FillMissing, DropMissing, RefuseMissing)),
		"format":    help{text: "The file's format", byDefault: "detected", page: "data.md#formats"}.of(textSchema(v.Formats...)),
		"delimiter": help{text: "What separates the cells of a text file", byDefault: "detected"}.of(textSchema(v.Delimiters...)),
		"decimal":   help{text: "The decimal mark of a text file", byDefault: "detected"}.of(textSchema(v.Decimals...)),
		"header": help{
			text:      "Whether the file has column names, or the line that has them",
			byDefault: "detected",
		}.of(anyOf(boolSchema(), wholeSchema(1, math.MaxFloat64))),
		"sheet": help{text: "The sheet of a workbook", byDefault: "the fullest visible one"}.of(textSchema()),
		"transpose": help{
			text:      "Whether the file has a column for each sample",
			byDefault: code(false),
			page:      "data.md#samples-in-columns",
		}.of(boolSchema()),
	}
}
