package sweep

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/table"
)

func (t *translation) fromWandb(root *node) error {
	t.name(root.find("name"))
	t.wandbCommand(root)
	metric := root.find("metric", "name").text
	if metric == "" {
		metric = "loss"
		t.leavef("the sweep names no metric, so `metric: loss` stands in")
	}
	t.addf("metric: %s", plainOrQuoted(metric))
	t.goal(root.find("metric", "goal"))
	t.leavef(`pcsweep does not see wandb.log; say where the program prints or writes %s, as in metrics: {stdout: '%s[=: ]+(?P<%s>\S+)'}`,
		metric, metric, groupName(metric))
	if groupName(metric) != metric {
		t.leavef("a group's name takes only letters, digits and _, so with `stdout` also write `metric: %s`", groupName(metric))
	}
	t.leaveOthers(root.find("metric"), "metric.", "name", "goal", "target")

	method := root.find("method").text
	if !slices.Contains([]string{Grid, "random", "bayes"}, method) {
		return cmp.Or(root.get("method"), root).errorf("a W&B sweep's method is grid, random or bayes, and not %q", method)
	}
	if method == "bayes" {
		method = "gp"
	}
	t.search(method, root.find("run_cap"), root.find("metric", "target"), t.wandbStopping(root.get("early_terminate")))
	t.leaveOthers(root, "", "name", "program", "command", "metric", "method", "run_cap", "early_terminate", "parameters")
	return t.wandbParams(root.find("parameters"), "", method == Grid)
}

// wandbStopping returns the value of `stopping`, or "". W&B's hyperband is asha with one bracket.
func (t *translation) wandbStopping(n *node) string {
	if n == nil {
		return ""
	}
	t.leaveOthers(n, "early_terminate.", "type", "min_iter", "eta")
	return stoppingKeys(asha, n.find("min_iter").text, n.find("eta").text)
}

func (t *translation) wandbCommand(root *node) {
	program := root.find("program").text
	words := []string{"${env}", "${interpreter}", "${program}", "${args}"}
	if command := root.get("command"); command != nil {
		words = nil
		for _, item := range command.each() {
			words = append(words, item.text)
		}
	} else if program == "" {
		t.leavef("the sweep names no program, so train.py stands in; for a function, write `function: module:name` in place of `command` and `args`")
	}
	macros := strings.NewReplacer("${interpreter}", "python3", "${program}", cmp.Or(program, "train.py"))
	styles := map[string]string{"${args}": wandbStyle, "${args_no_boolean_flags}": argparseStyle, "${args_no_hyphens}": hydraStyle}
	var args []string
	var style string
	for _, word := range words {
		word = macros.Replace(word)
		switch {
		case word == "${env}":
		case styles[word] != "":
			style = styles[word]
			if style == argparseStyle {
				t.leavef("with %s, a list becomes several arguments here, and a null is left out", word)
			}
			args = append(args, quote(allArgs))
		case strings.Contains(word, "${"):
			t.leavef("the argument %s is left out; the file $PCSWEEP_PARAMS has the parameters as JSON", word)
		default:
			args = append(args, plainOrQuoted(braceDouble.Replace(word)))
		}
	}
	t.addf("command: %s", flowList(args))
	if style != "" {
		t.addf("args: %s", style)
	} else {
		t.addf("seeds: 1")
		t.leavef("the command gets no arguments, and wandb.config is not filled; read pcsweep.params() in its place")
	}
}

func (t *translation) wandbParams(params *node, prefix string, isGrid bool) error {
	for _, f := range params.fields {
		name := prefix + f.key.text
		if nested := f.value.get("parameters"); nested != nil {
			if err := t.wandbParams(nested, name+".", isGrid); err != nil {
				return err
			}
			continue
		}
		values, err := t.wandbValues(name, f.value, isGrid)
		if err != nil {
			return err
		}
		t.param(name, values)
	}
	return nil
}

func (t *translation) wandbValues(name string, n *node, isGrid bool) (string, error) {
	if value := n.get("value"); value != nil {
		return (&node{kind: list, items: []*node{value}}).literal()
	}
	if values := n.get("values"); values != nil {
		if n.get("probabilities") != nil {
			t.leavef("%s takes its values with equal probabilities", name)
		}
		return values.literal()
	}
	kind := n.find("distribution").text
	if strings.HasSuffix(kind, "normal") {
		return t.wandbNormal(name, n), nil
	}
	low := n.find("min")
	high := n.find("max")
	if !decimal.MatchString(low.text) || !decimal.MatchString(high.text) {
		return "", n.errorf("%s needs `value`, `values`, or numbers for `min` and `max`", name)
	}
	from := parseFloat(low.text)
	to := parseFloat(high.text)
	step := cmp.Or(n.find("q").text, "1")
	switch {
	case kind == "int_uniform" || kind == "" && low.inferType() == table.Int && high.inferType() == table.Int:
		return wholeRange(from, to, isGrid), nil
	case kind == "" || kind == "uniform":
		return realRange(from, to, false), nil
	case kind == "q_uniform":
		q := parseFloat(step)
		end := func(x float64) string { return strconv.FormatFloat(math.Round(x/q)*q, 'g', 12, 64) }
		return fmt.Sprintf("{from: %s, to: %s, step: %s}", end(from), end(to), plainOrQuoted(step)), nil
	case kind == "log_uniform" || kind == "q_log_uniform": // these give the logarithms of their ends
		from, to = math.Exp(from), math.Exp(to)
	case kind == "inv_log_uniform":
		from, to = math.Exp(-to), math.Exp(-from)
	case !strings.HasSuffix(kind, "log_uniform_values"):
		t.leavef("%s is uniform, in place of %s", name, kind)
		return realRange(from, to, false), nil
	}
	if strings.HasPrefix(kind, "q_") && step != "1" {
		t.leavef("%s is not rounded to multiples of %s", name, step)
	}
	if strings.HasPrefix(kind, "q_") && whole.MatchString(step) {
		return fmt.Sprintf("{min: %.0f, max: %.0f, log: true}", max(from, 1), to), nil
	}
	return realRange(from, to, true), nil
}

func (t *translation) wandbNormal(name string, n *node) string {
	kind := n.find("distribution").text
	mu := parseFloat(n.find("mu").text)
	sigma := parseFloat(cmp.Or(n.find("sigma").text, "1"))
	t.leavef("%s is uniform within two sigma of mu, in place of %s", name, kind)
	if strings.Contains(kind, "log") {
		return realRange(math.Exp(mu-2*sigma), math.Exp(mu+2*sigma), true)
	}
	return realRange(mu-2*sigma, mu+2*sigma, false)
}

func wholeRange(from, to float64, isGrid bool) string {
	if isGrid || to-from <= 1 {
		return fmt.Sprintf("{from: %.0f, to: %.0f}", from, to)
	}
	return fmt.Sprintf("{min: %.0f, max: %.0f}", from, to)
}

func realRange(from, to float64, log bool) string {
	rounded := func(x float64) string { return asReal(parseFloat(strconv.FormatFloat(x, 'g', 10, 64))) }
	if log {
		return fmt.Sprintf("{min: %s, max: %s, log: true}", rounded(from), rounded(to))
	}
	return fmt.Sprintf("{min: %s, max: %s}", rounded(from), rounded(to))
}
