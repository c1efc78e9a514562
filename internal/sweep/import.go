package sweep

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/table"
)

// The tools whose files can be imported.
const (
	wandbSweep      = "a W&B sweep"
	katibExperiment = "a Katib experiment"
)

// foreignTool names the tool that a file is for, or returns "".
func (n *node) foreignTool() string {
	switch {
	case strings.HasPrefix(n.find("apiVersion").text, "kubeflow.org/") && n.find("kind").text == "Experiment":
		return katibExperiment
	case n.get("parameters") != nil && (n.get("method") != nil || n.get("program") != nil):
		return wandbSweep
	}
	return ""
}

// Import returns the sweep file for another tool's, and says what it could not carry over.
func Import(file string, source []byte) (text string, left []string, err error) {
	root, err := readYAML(file, source)
	if err != nil {
		return "", nil, err
	}
	t := &translation{}
	t.addf("study: command")
	switch root.foreignTool() {
	case wandbSweep:
		err = t.fromWandb(root)
	case katibExperiment:
		err = t.fromKatib(root)
	default:
		err = root.errorf("this is neither %s, with `method` and `parameters`, nor %s, with `kind: Experiment`", wandbSweep, katibExperiment)
	}
	return t.String(), t.left, err
}

// translation is a sweep file that is being written.
type translation struct {
	lines, params, left []string
}

func (t *translation) addf(format string, args ...any) {
	t.lines = append(t.lines, fmt.Sprintf(format, args...))
}

func (t *translation) param(name, values string) {
	t.params = append(t.params, "  "+plainOrQuoted(name)+": "+values)
}

// leavef notes something that is not carried over.
func (t *translation) leavef(format string, args ...any) {
	t.left = append(t.left, strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
}

// leaveOthers notes each key of a mapping that is not among the known ones.
func (t *translation) leaveOthers(n *node, prefix string, known ...string) {
	for _, f := range n.fields {
		if !slices.Contains(known, f.key.text) {
			t.leavef("%s%s is left out", prefix, f.key.text)
		}
	}
}

func (t *translation) String() string {
	var lines []string
	for _, note := range t.left {
		lines = append(lines, "# Not carried over: "+note)
	}
	lines = append(lines, t.lines...)
	if t.params != nil {
		lines = append(append(lines, "params:"), t.params...)
	}
	return strings.Join(lines, "\n") + "\n"
}

func (t *translation) name(n *node) {
	if CheckName(n.text) == nil {
		t.addf("name: %s", plainOrQuoted(n.text))
	} else if n.text != "" {
		t.leavef("the name %q cannot name a folder", n.text)
	}
}

func (t *translation) goal(n *node) {
	if n.text == "maximize" {
		t.addf("goal: max")
	} else {
		t.addf("goal: min")
	}
}

func (t *translation) search(algorithm string, budget, target *node, stopping string) {
	const defaultBudget = "50"
	keys := []string{"algorithm: " + algorithm}
	if budget.text != "" {
		keys = append(keys, "configurations: "+plainOrQuoted(budget.text))
	} else if algorithm != Grid {
		keys = append(keys, "configurations: "+defaultBudget)
		t.leavef("a search here has an end, so it tries %s configurations", defaultBudget)
	}
	if algorithm == tpe {
		keys = append(keys, "mode: async")
	}
	if target.text != "" {
		keys = append(keys, "target: "+plainOrQuoted(target.text))
	}
	if stopping != "" {
		keys = append(keys, "stopping: "+stopping)
	}
	if len(keys) > 1 {
		t.addf("search: {%s}", strings.Join(keys, ", "))
	}
}

// stoppingKeys leaves out the settings that are "".
func stoppingKeys(algorithm, minEpochs, factor string) string {
	keys := "algorithm: " + algorithm
	if minEpochs != "" {
		keys += ", min_epochs: " + plainOrQuoted(minEpochs)
	}
	if factor != "" {
		keys += ", factor: " + plainOrQuoted(factor)
	}
	return "{" + keys + "}"
}

var (
	plainText   = regexp.MustCompile(`^[\pL\pN_][\pL\pN_./-]*$`)
	braceDouble = strings.NewReplacer("{", "{{", "}", "}}")
)

// plainOrQuoted returns text as YAML. Quotes would change nothing for a key or a name, and are left out where they can be.
func plainOrQuoted(text string) string {
	if plainText.MatchString(text) && !strings.EqualFold(text, Null) {
		return text
	}
	return quote(text)
}

func flowList(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

// asReal returns a number so that it is read as a real one.
func asReal(x float64) string {
	return Param{Type: table.Float, Spelling: exact}.spell(formatFloat(x), false)
}
