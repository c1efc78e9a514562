package sweep

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

func (t *translation) fromKatib(root *node) error {
	spec := root.find("spec")
	t.name(root.find("metadata", "name"))
	if err := t.katibCommand(spec.find("trialTemplate")); err != nil {
		return err
	}
	t.addf("seeds: 1")
	t.katibObjective(spec)

	algorithm := cmp.Or(spec.find("algorithm", "algorithmName").text, "random")
	if algorithm == "bayesianoptimization" {
		algorithm = "gp"
	} else if !slices.Contains(algorithms, algorithm) {
		t.leavef("auto stands in for the algorithm %s", algorithm)
		algorithm = Auto
	}
	stopping := ""
	if spec.get("earlyStopping") != nil { // Katib has one rule
		stopping = stoppingKeys(median, "", "")
		t.leaveOthers(spec.get("earlyStopping"), "earlyStopping.", "algorithmName")
	}
	t.search(algorithm, spec.find("maxTrialCount"), spec.find("objective", "goal"), stopping)
	if count := spec.find("parallelTrialCount").text; count != "" {
		t.addf("parallelism: %s", plainOrQuoted(count))
	}
	if count := spec.find("maxFailedTrialCount").text; count != "" {
		t.addf("max_failures: %.0f", max(parseFloat(count), 1))
	}
	t.leaveOthers(spec.find("algorithm"), "algorithm.", "algorithmName")
	t.leaveOthers(spec, "", "trialTemplate", "objective", "metricsCollectorSpec", "algorithm", "parameters",
		"maxTrialCount", "parallelTrialCount", "maxFailedTrialCount", "earlyStopping")
	for _, p := range entries(spec.get("parameters")) {
		values, err := t.katibValues(p, algorithm == Grid)
		if err != nil {
			return err
		}
		t.param(p.find("name").text, values)
	}
	return nil
}

// container returns the first mapping below this one that has a name and a command.
func (n *node) container(name string) *node {
	if n.find("name").text != "" && cmp.Or(name, n.find("name").text) == n.find("name").text && n.get("command") != nil {
		return n
	}
	inner := slices.Clone(n.items)
	for _, f := range n.fields {
		inner = append(inner, f.value)
	}
	for _, child := range inner {
		if found := child.container(name); found != nil {
			return found
		}
	}
	return nil
}

func (t *translation) katibCommand(template *node) error {
	container := template.find("trialSpec").container(template.find("primaryContainerName").text)
	if container == nil {
		return template.errorf("the trial's container has no `command` here; copy it from the image or the ConfigMap into `trialSpec`")
	}
	var pairs []string
	for _, p := range entries(template.get("trialParameters")) {
		reference := p.find("reference").text
		filled := "{" + reference + "}"
		if strings.HasPrefix(reference, "${") {
			t.leavef("%s is the word trial; the variable PCSWEEP_TRIAL has a trial's id", reference)
			filled = "trial"
		}
		pairs = append(pairs, "${trialParameters."+p.find("name").text+"}", filled)
	}
	fill := strings.NewReplacer(append(pairs, "{", "{{", "}", "}}")...)
	var args, env []string
	for _, word := range slices.Concat(entries(container.get("command")), entries(container.get("args"))) {
		args = append(args, plainOrQuoted(fill.Replace(word.text)))
	}
	t.addf("command: %s", flowList(args))
	for _, variable := range entries(container.get("env")) {
		name := variable.find("name").text
		if value := variable.get("value"); value != nil {
			env = append(env, plainOrQuoted(name)+": "+quote(fill.Replace(value.text)))
		} else {
			t.leavef("the variable %s is left out; a worker passes one on with --pass-env", name)
		}
	}
	if env != nil {
		t.addf("env: {%s}", strings.Join(env, ", "))
	}
	t.leavef("the command runs on a worker, and not in the image %s; check its paths", container.find("image").text)
	t.leaveOthers(container, "the container's ", "name", "image", "imagePullPolicy", "command", "args", "env")
	return nil
}

var notInGroupName = regexp.MustCompile(`\W`)

func groupName(metric string) string { return notInGroupName.ReplaceAllString(metric, "_") }

func (t *translation) katibObjective(spec *node) {
	objective := spec.find("objective")
	metric := objective.find("objectiveMetricName").text
	collector := spec.find("metricsCollectorSpec")
	kind := cmp.Or(collector.find("collector", "kind").text, "StdOut")
	if kind == "StdOut" && collector.find("source", "filter").kind == null {
		t.addf("metric: %s", plainOrQuoted(groupName(metric)))
		t.addf("metrics:\n  stdout:")
		for _, name := range append([]*node{{text: metric}}, entries(objective.get("additionalMetricNames"))...) {
			expression := fmt.Sprintf(`(?:^|[^\w-])%s\s*=\s*(?P<%s>\S+)`, regexp.QuoteMeta(name.text), groupName(name.text))
			t.addf("    - %s", quote(expression))
		}
	} else {
		t.addf("metric: %s", plainOrQuoted(metric))
		t.leavef("the metrics collector %s is left out; say under `metrics` where the program prints or writes %s", kind, metric)
	}
	t.goal(objective.find("type"))
	latest := slices.ContainsFunc(entries(objective.get("metricStrategies")), func(strategy *node) bool {
		return strategy.find("name").text == metric && strategy.find("value").text == "latest"
	})
	if !latest {
		t.addf("reduce: best")
	}
	t.leaveOthers(objective, "objective.", "type", "goal", "objectiveMetricName", "additionalMetricNames", "metricStrategies")
}

func (t *translation) katibValues(p *node, isGrid bool) (string, error) {
	space := p.find("feasibleSpace")
	if listed := space.get("list"); listed != nil {
		var values []string
		for _, item := range listed.each() {
			values = append(values, plainOrQuoted(item.text)) // Katib quotes its numbers too
		}
		return flowList(values), nil
	}
	low := space.find("min").text
	high := space.find("max").text
	if !decimal.MatchString(low) || !decimal.MatchString(high) {
		return "", p.errorf("%s needs a `list`, or numbers for `min` and `max`", p.find("name").text)
	}
	from := parseFloat(low)
	to := parseFloat(high)
	distribution := space.find("distribution").text
	if strings.HasSuffix(strings.ToLower(distribution), "normal") {
		t.leavef("%s is uniform, in place of %s", p.find("name").text, distribution)
	}
	log := strings.HasPrefix(distribution, "log")
	isWhole := p.find("parameterType").text == "int"
	switch step := space.find("step").text; {
	case step != "" && isWhole:
		return fmt.Sprintf("{from: %.0f, to: %.0f, step: %.0f}", from, to, parseFloat(step)), nil
	case step != "":
		return fmt.Sprintf("{from: %s, to: %s, step: %s}", asReal(from), asReal(to), asReal(parseFloat(step))), nil
	case isWhole && log:
		return fmt.Sprintf("{min: %.0f, max: %.0f, log: true}", from, to), nil
	case isWhole:
		return wholeRange(from, to, isGrid), nil
	}
	return realRange(from, to, log), nil
}
