package sweep

import (
	"maps"
	"slices"
)

func (v Vocabulary) studyKey() schema {
	var names []string
	for _, study := range v.Studies {
		names = append(names, study.Name)
	}
	return help{text: "The kind of trial", byDefault: code(names[0]), page: "sweep-file.md#studies"}.of(textSchema(names...))
}

// studySchema describes the whole file of one study.
func (v Vocabulary) studySchema(study Study) schema {
	defaults := study.defaults("")
	devices := slices.DeleteFunc([]string{CPU, CUDA}, func(device string) bool { return study.CheckDevice(device) != nil })
	shared := schema{
		"study": v.studyKey(),
		"name": help{
			text:      "What `status` and `results` call the sweep. It becomes a folder, so it cannot hold any of " + code(unsafeInName),
			byDefault: "the file's name",
		}.of(textSchema()),
		"datasets": help{text: "The data: catalogue names, paths, or mappings", page: "data.md"}.of(oneOrList(v.datasetSchema(study))),
		"seeds": help{
			text:      "The seeds that each configuration is trained with. A single number n means 0 to n − 1",
			byDefault: code(defaultSeeds),
		}.of(seedsSchema()),
		"params":  help{text: "The values to try, by parameter", page: "sweep-file.md#values-and-ranges"}.of(ref(study.Name + "-params")),
		"exclude": help{text: "Combinations of values to leave out", page: "sweep-file.md#conditions-and-exceptions"}.of(rulesSchema()),
		"include": help{
			text: "Configurations to try besides the others",
			page: "sweep-file.md#conditions-and-exceptions",
		}.of(rulesSchema()),
		"split": help{text: "Which rows are kept from training"}.of(splitSchema(defaults.Split)),
		"search": help{
			text:      "How configurations are chosen and stopped",
			byDefault: "the whole grid",
			page:      "search.md",
		}.of(searchSchema()),
		"explain": help{
			text:      "Whether and how trained models are explained",
			byDefault: code(false),
			page:      "explain.md",
		}.of(study.explainSchema()),
		"pool": help{
			text:      "The pool of workers that trains, on a cluster",
			byDefault: "`cpu`, or `gpu` with `device: cuda`",
			page:      "cluster.md",
		}.of(textSchema()),
		"device": help{
			text:      "Where trials train",
			byDefault: "`cpu`, or `cuda` on the pool `gpu` if the study can use one",
			page:      "gpu.md",
		}.of(textSchema(devices...)),
		"parallelism": help{
			text:      "The most trials that train at once; more than 1,000 counts as 1,000. With it, data sets take turns",
			byDefault: "no limit but the slots",
		}.of(wholeSchema(1, MaxTrials)),
		"keep_models": help{
			text:      "Whether trained models are stored, in a study that has any",
			byDefault: code(defaults.KeepModels),
		}.of(boolSchema()),
		"keep_checkpoints": help{
			text:      "Whether each trial's last state is kept, so that raising `epochs` later trains only the extra epochs",
			byDefault: code(defaults.KeepCheckpoints),
		}.of(boolSchema()),
	}
	maps.Copy(shared, study.rankingKeys())
	maps.Copy(shared, sharingKeys())
	return titled("Top level", study.form().fileSchema(study, shared))
}

func seedsSchema() schema {
	return anyOf(wholeSchema(1, MaxTrials), ref("range"), listOf(anyOf(seedParam.Schema(), ref("range"))))
}

func splitSchema(defaults Split) schema {
	return titled("`split`", object(schema{
		"test": help{text: "The share of all rows that are test rows", byDefault: code(defaults.Test)}.of(shareParam(false).Schema()),
		"validation": help{
			text:      "The share of the remaining rows that are validation rows",
			byDefault: code(defaults.Validation) + ", or " + code(defaultValidation) + " with `search`",
		}.of(shareParam(true).Schema()),
		"seed": help{
			text:      "Gives all trials the split, the noise and the decomposition of this seed",
			byDefault: "each trial's own seed",
		}.of(seedParam.Schema()),
		"folds": help{
			text: "The number of folds for cross-validation. Consecutive seeds test on the folds of one shuffling",
			page: "data.md#cross-validation",
		}.of(wholeSchema(2, mostFolds)),
	}))
}

// rankingKeys say how configurations are judged and compared.
func (study Study) rankingKeys() schema {
	const severalMetricsPage = "search.md#several-metrics-and-constraints"
	methods := study.defaults("").Axis(MethodParam).Choices
	baseline := "the first in rank"
	if study.Baseline != "" {
		baseline = code(study.Baseline)
	}
	return schema{
		"metric": help{
			text:      "The metric that ranks configurations. A list also gives a Pareto front",
			byDefault: "the study's first metric that all the data sets have, on validation rows if they have those",
			page:      severalMetricsPage,
		}.of(study.metricSchema()),
		"goal": help{
			text:      "Whether a higher or a lower value is better, for each metric",
			byDefault: "the metric's own",
			page:      severalMetricsPage,
		}.of(oneOrList(textSchema(string(Max), string(Min)))),
		"constraints": help{
			text: "Bounds on a configuration's means, such as `r <= 20`",
			page: severalMetricsPage,
		}.of(anyOf(textsSchema(), schema{"type": "null"})),
		"baseline": help{
			text:      "The method that the others are compared with",
			byDefault: baseline,
			page:      "methods.md#comparisons",
		}.of(textSchema(methods...)),
		"tune": help{
			text: "The parameters that are chosen for each method on validation rows, before methods are compared",
			page: "comparisons.md#tuning",
		}.of(anyOf(textsSchema(), schema{"type": "null"})),
	}
}

// metricSchema allows one metric, or a list that starts with one.
func (study Study) metricSchema() schema {
	first := textSchema(study.metricNames()...)
	several := schema{"type": "array", "items": []schema{first}, "additionalItems": textSchema(study.furtherNames()...)}
	several["minItems"] = 1
	several["maxItems"] = mostMetricsJudged
	return anyOf(first, several)
}

// sharingKeys say how the sweep behaves among others on a cluster.
func sharingKeys() schema {
	resources := titled("`resources`", object(schema{
		"cpus": help{text: "The cores of one trial", byDefault: "one"}.of(wholeSchema(1, mostCPUs)),
		"gpus": help{
			text:      "The GPUs of one trial of the study `command`: a whole number, or a share of one such as 0.5",
			byDefault: "`1` with `device: cuda`",
		}.of(gpusParam.Schema()),
		"memory": help{text: "The memory of one trial, such as `8GiB`"}.of(textSchema()),
	}))
	notify := titled("`notify`", object(schema{
		"webhook": help{
			text: "A name such as `team`. The address is then in `PCSWEEP_WEBHOOK_TEAM`, where the pool `control` runs",
		}.of(textSchema()),
	}))
	return schema{
		"priority": help{
			text:      "Whether the sweep's trials go before those of other sweeps, or after",
			byDefault: code(normalPriority),
			page:      "cluster.md#taking-turns",
		}.of(textSchema(priorities...)),
		"resources": help{
			text:      "What one trial needs of a worker",
			byDefault: "one core",
			page:      "cluster.md#trials-that-need-more-than-a-core",
		}.of(resources),
		"retries": help{
			text:      "How often a failed trial is run again within the run",
			byDefault: code(0),
			page:      "faults.md#when-trials-fail",
		}.of(wholeSchema(0, mostRetries)),
		"max_failures": help{
			text: "The number of failed trials at which the sweep stops",
			page: "faults.md#when-trials-fail",
		}.of(wholeSchema(1, MaxTrials)),
		"notify": help{text: "Where a message is posted when a run ends", page: "cluster.md#a-message-when-a-run-ends"}.of(notify),
	}
}

func (study Study) explainSchema() schema {
	if len(study.Explainers) == 0 {
		return schema{"enum": []any{false, "false", "no", "off"}}
	}
	return anyOf(boolSchema(), titled("`explain`", object(schema{
		"explainers": help{
			text:      "How the models are explained",
			byDefault: code(study.Explainers[0]),
			page:      "explain.md#explainers",
		}.of(oneOrList(textSchema(study.Explainers...))),
		"rows": help{
			text:      "The number of test rows that SHAP and saliency explain",
			byDefault: code(DefaultExplain.Rows),
		}.of(wholeSchema(1, mostExplained)),
		"background": help{
			text:      "The number of training rows that stand in for an absent feature",
			byDefault: code(DefaultExplain.Background),
		}.of(wholeSchema(1, mostExplained)),
		"coalitions": help{
			text:      "The number of coalitions that SHAP tries",
			byDefault: code(DefaultExplain.Coalitions),
		}.of(wholeSchema(2, mostCoalitions)),
		"local": help{
			text:      "How many of the explained rows the table `local_attributions` lists",
			byDefault: code(DefaultExplain.Local),
		}.of(wholeSchema(0, mostExplained)),
		"datasets": help{text: "The data sets whose trials are explained", byDefault: "all"}.of(oneOrList(textSchema())),
		"seeds": help{
			text:      "The seeds whose trials are explained. Here a single number is a seed, and not a count",
			byDefault: "all",
		}.of(oneOrList(anyOf(seedParam.Schema(), ref("range")))),
		"methods": help{
			text:      "The methods whose trials are explained",
			byDefault: "all",
		}.of(ref(study.Name + "-values/properties/" + MethodParam)),
		"params": help{text: "The values of parameters whose trials are explained", byDefault: "all"}.of(ref(study.Name + "-values")),
	})))
}
