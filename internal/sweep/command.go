package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pcsweep/pcsweep/internal/table"
)

// NoData is the name and the kind of the one data set of a command that names none.
const NoData = "none"

// LengthParam is the free parameter that says only how long a command's trial goes on.
const LengthParam = "epochs"

// Command is the user's program, which each trial runs once.
type Command struct {
	// Args have their placeholders still in them.
	Args     []string      `json:"args"`
	Inputs   []string      `json:"inputs,omitempty"`
	Revision string        `json:"revision,omitempty"`
	Timeout  time.Duration `json:"timeout,omitempty"`
	// Files and Named are set by SetFiles. Every trial gets Files, whose digest is
	// FilesHash, and those of Named that its arguments name.
	Files     []File          `json:"files,omitempty"`
	FilesHash string          `json:"files_hash,omitempty"`
	Named     map[string]File `json:"named,omitempty"`

	// Position and InputsPosition are where the sweep file has the keys, as FILE:LINE:COLUMN.
	Position, InputsPosition string `json:"-"`
}

// File is a file that is shipped to the program.
type File struct {
	// Path has forward slashes, and is relative to the sweep file's folder.
	Path       string `json:"path"`
	SHA256     string `json:"sha256"`
	Executable bool   `json:"executable,omitempty"`
}

// SetFiles takes the files that `inputs` names, and those that arguments name, by argument.
func (c *Command) SetFiles(inputs []File, named map[string]File) {
	c.Files, c.Named, c.FilesHash = inputs, named, Digest(describeFiles(inputs)...)
}

func describeFiles(files []File) (parts []string) {
	for _, f := range files {
		parts = append(parts, f.SHA256+" "+f.Path)
	}
	slices.Sort(parts)
	return slices.Compact(parts)
}

// NamedBy returns the files that a trial's arguments name.
func (c *Command) NamedBy(params Config, seed int64) (files []File) {
	for _, arg := range c.Expand(params, seed, "") {
		if f, named := c.Named[arg]; named {
			files = append(files, f)
		}
	}
	return files
}

// code is the program's part of a trial's id. It tells the text "1" from the number, as the program can.
func (s *Spec) code(params Config, seed int64) string {
	c := s.Command
	if c == nil {
		return ""
	}
	var texts []string
	for _, a := range s.Axes {
		if a.Type == table.Text {
			texts = append(texts, a.Name)
		}
	}
	slices.Sort(texts)
	return " " + Digest(Digest(c.Args...), c.Revision, c.FilesHash, Digest(describeFiles(c.NamedBy(params, seed))...), Digest(texts...))
}

// builtIn are the columns and stored fields that pcsweep fills in itself.
var builtIn = strings.Fields(`trial_id config_id dataset seed status error reused epoch run note device hardware
	train_seconds train_rows test_rows validation_rows rank seeds_ok seeds_diverged seeds_failed seeds_stopped stopped_at
	baseline_config_id metric seeds difference ci_low ci_high corrected_ci_low corrected_ci_high p p_holm`)

var columnName = regexp.MustCompile(`^[\pL_][\pL\pN_./@-]{0,99}$`)

func checkColumn(what, name string) error {
	switch {
	case slices.Contains(builtIn, name) || strings.HasPrefix(name, "epochs."):
		return fmt.Errorf("the %s %q is named like a built-in column; give it another name", what, name)
	case !columnName.MatchString(name):
		return fmt.Errorf("%.100q cannot name a %s: start with a letter, and use at most 100 letters, digits and any of _./@-", name, what)
	}
	return nil
}

// CheckMetric refuses a name under which a program's metric could have no columns of its own.
func (s *Spec) CheckMetric(name string) error {
	for _, suffix := range []string{"", "_mean", "_ci_low", "_ci_high"} {
		if column := name + suffix; slices.Contains(builtIn, column) && suffix != "" || column != "" && s.Axis(column).Name == column {
			return fmt.Errorf("the metric %q would share the column %s with a parameter or a built-in one; give it another name", name, column)
		}
	}
	return checkColumn("metric", name)
}

// commandKeys declares the parameters that the file names, and adds the keys of a study that runs a command.
func (s *Spec) commandKeys(k keys, root *node) {
	c := &Command{}
	s.Command, s.Datasets = c, []Dataset{{Name: NoData, Generate: NoData, Drawn: true}}
	params, readParams := cmp.Or(root.get("params"), &node{}), k["params"]
	places := []*node{params}
	for _, d := range cmp.Or(root.get("datasets"), &node{}).each() {
		places = append(places, cmp.Or(d.get("params"), &node{}))
	}
	for _, f := range params.fields {
		s.Axes = append(s.Axes, Axis{Param: inferParam(f.key.text, places)})
	}
	k["params"] = func(key string, n *node) error {
		faults := []error{readParams(key, n)}
		for _, f := range n.fields {
			if err := checkColumn("parameter", f.key.text); err != nil {
				faults = append(faults, f.key.errorf("%v", err))
			}
		}
		return errors.Join(faults...)
	}
	k["command"] = func(_ string, n *node) error { return s.readCommand(n, root.get("datasets") != nil) }
	k["inputs"] = func(key string, n *node) error {
		if c.InputsPosition = n.at.String(); n.kind == null {
			return nil
		}
		return texts(&c.Inputs)(key, n)
	}
	k["revision"], k["timeout"], k["metric"] = text(&c.Revision), c.readTimeout, checkedText(&s.Metric, s.CheckMetric)
}

// strayCommand explains the key `command` in a sweep of another study.
func strayCommand(root *node) error {
	if n := root.get("command"); n != nil {
		return n.errorf("a command needs the line `study: command`")
	}
	return nil
}

func (c *Command) readTimeout(_ string, n *node) (err error) {
	written := strings.ReplaceAll(n.text, " ", "")
	if _, err := strconv.ParseFloat(written, 64); err == nil {
		written += "s"
	}
	if c.Timeout, err = time.ParseDuration(written); err != nil || c.Timeout <= 0 {
		return n.errorf("timeout must be a time above 0, such as 90s, 20m or 1h30m")
	}
	return nil
}

var lowerIsBetter = regexp.MustCompile(`(?i)loss|err|perplexity|(^|[^a-z])(r?mse|mae|nll)($|[^a-z])`)

func (s *Spec) completeCommand(root *node) error {
	switch {
	case s.Command.Args == nil:
		return root.errorf("the key `command` is missing; add a line such as `command: [python, train.py]`")
	case s.Metric == "":
		return root.errorf("the key `metric` is missing; name the one of the program's metrics that ranks configurations, as in `metric: loss`")
	case s.Search != nil && s.Search.decides() && strings.HasPrefix(s.Metric, "test_"):
		s.Notes = append(s.Notes, "the search is steered by "+s.Metric+", so its winner's test score is optimistic; rank on validation rows for an honest one")
	}
	if s.Goal == "" {
		if s.Goal = Max; lowerIsBetter.MatchString(s.Metric) {
			s.Goal = Min
		}
		s.Notes = append(s.Notes, fmt.Sprintf("took `goal: %s` from the name %s; set `goal` if that is wrong", s.Goal, s.Metric))
	}
	return nil
}
