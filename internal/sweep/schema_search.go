package sweep

func searchSchema() schema {
	return titled("`search`", object(schema{
		"algorithm": help{
			text:      "The sampler, which chooses configurations",
			byDefault: code(Grid),
			page:      "search.md#samplers",
		}.of(textSchema(algorithms...)),
		"mode": help{
			text:      "Whether the search decides whenever a slot is free, or once a round of trials has ended",
			byDefault: "`async`; but `rounds` for `halving`, and for `tpe` without `stopping`",
			page:      "search.md#async-or-rounds",
		}.of(textSchema(asyncMode, roundsMode)),
		"configurations": help{
			text:      "The most configurations to try on each data set",
			byDefault: "the whole grid for `grid`; else " + code(mostAdaptive) + " with `time` or `target`, and " + code(autoBudget) + " for `auto`",
			page:      "search.md#budgets",
		}.of(wholeSchema(1, MaxTrials)),
		"seed": help{text: "The sampler's seed", byDefault: code(0)}.of(seedParam.Schema()),
		"batch": help{
			text:      "With `mode: rounds`, the number of configurations in a round",
			byDefault: "`4` for a sampler that learns from results",
			page:      "search.md#async-or-rounds",
		}.of(wholeSchema(1, mostAdaptive)),
		"time":   help{text: "No configuration is proposed after this time, such as `2h`", page: "search.md#budgets"}.of(textSchema()),
		"target": help{text: "No configuration is proposed once one has this score", page: "search.md#budgets"}.of(anyNumber.Schema()),
		"start":  help{text: "The first configurations to try", page: "search.md#starting-from-what-you-know"}.of(rulesSchema()),
		"race": help{
			text:      "Whether only configurations that may still win get further seeds",
			byDefault: code(false),
			page:      "search.md#racing-seeds",
		}.of(boolSchema()),
		"learn": help{
			text:      "Whether the sampler also sees the stored trials of other runs",
			byDefault: code(false),
			page:      "search.md#starting-from-what-you-know",
		}.of(boolSchema()),
		"confirm": help{
			text:      "The number of fresh seeds on which the winner is scored again",
			byDefault: code(0),
			page:      "search.md#an-honest-score",
		}.of(wholeSchema(0, mostConfirmations)),
		"stopping": help{text: "How poor trials are stopped early", page: "search.md#stopping-poor-trials"}.of(stoppingSchema()),
	}))
}

func stoppingSchema() schema {
	return titled("`search.stopping`", object(schema{
		"algorithm": help{text: "The stopping rule", byDefault: code(Halving)}.of(textSchema(stoppingRules...)),
		"min_epochs": help{
			text:      "The epoch at which trials are first judged. `pbt` judges them again every so many epochs",
			byDefault: "`10` for `halving`, a tenth of `epochs` for `pbt`, and else a twentieth",
		}.of(wholeSchema(1, MaxTrials)),
		"factor": help{
			text:      "The best 1/`factor` go on at each cut. Under `pbt`, the worst 1/`factor` are replaced",
			byDefault: "`3`, or `4` for `pbt`",
		}.of(wholeSchema(2, mostFactor)),
		"perturb": help{
			text:      "The parameters that `pbt` changes",
			byDefault: "`learning_rate` and `batch_size`, or a program's real numbers",
			page:      "search.md#population-based-training",
		}.of(textsSchema()),
	}))
}
