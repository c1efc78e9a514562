package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/table"
)

const warmAuto = "auto"

// commandKeys declares the parameters that the file names, and adds the keys of a study that runs a program.
func (s *Spec) commandKeys(k keys, root *node) error {
	c := &Command{}
	s.Command = c
	s.Datasets = []Dataset{noDataset}
	s.Reduce = LastEpoch
	if err := s.declareParams(root); err != nil {
		return err
	}
	if c.TakesAll() {
		s.Seeds = firstSeeds(1)
	}
	hasData := root.get("datasets") != nil
	k["command"] = func(_ string, n *node) error { return s.readCommand(n, hasData) }
	k["env"] = func(_ string, n *node) error { return s.readEnv(n, hasData) }
	k["args"] = text(&c.Style, argsStyles...)
	k["function"] = checkedText(&c.Function, checkFunction)
	k["python"] = text(new(string))
	k["root"] = text(&c.Root)
	k["inputs"] = c.readInputs
	k["outputs"] = c.readOutputs
	k["metrics"] = c.Metrics.read
	k["reduce"] = text(&s.Reduce, LastEpoch, BestEpoch)
	k["warm"] = c.readWarm
	k["revision"] = text(&c.Revision)
	k["timeout"] = duration(&c.Timeout)
	k["metric"] = checkedText(&s.Metric, s.checkMetric)
	return nil
}

// declareParams also notes whether the program takes all parameters, since their types depend on that.
func (s *Spec) declareParams(root *node) error {
	c := s.Command
	params := cmp.Or(root.get("params"), &node{})
	var templates []string
	for _, item := range entries(root.get("command")) {
		templates = append(templates, item.argument())
	}
	if slices.Contains(templates, allArgs) && params.get("args") == nil {
		c.Style = argsStyles[0]
	}
	c.Function = cmp.Or(root.get("function"), &node{}).text

	var faults []error
	for _, f := range params.fields {
		spelling := inFile
		if c.TakesAll() {
			spelling = exact
		} else if usesPlaceholder(templates, f.key.text) {
			spelling = inPlaceholder
		}
		p, err := inferParam(f.key.text, spelling, writtenValues(root, f.key.text))
		if err := s.checkParamName(p); err != nil {
			faults = append(faults, f.key.errorf("%v", err))
		}
		s.Axes = append(s.Axes, Axis{Param: p})
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

// writtenValues returns all that the file gives a parameter: under `params`, for a data set and in `include`.
func writtenValues(root *node, name string) (values []*node) {
	places := []*node{root.get("params")}
	for _, d := range entries(root.get("datasets")) {
		places = append(places, cmp.Or(d.get("params"), &node{}))
	}
	for _, params := range places {
		if n := params.get(name); n != nil {
			values = append(values, n.swept().each()...)
		}
	}
	takesLists := slices.ContainsFunc(values, func(n *node) bool { return n.kind == list })
	for _, rule := range entries(root.get("include")) {
		switch n := rule.get(name); {
		case n == nil:
		case takesLists && n.swept().isFlatList():
			values = append(values, n.swept())
		default:
			values = append(values, n.swept().each()...)
		}
	}
	return values
}

// strayCommand explains a program in a sweep of another study.
func strayCommand(root *node) error {
	for _, key := range []string{"command", "function"} {
		if n := root.get(key); n != nil {
			return n.errorf("a %s needs the line `study: command`", key)
		}
	}
	return nil
}

func (s *Spec) checkMetric(name string) error {
	if s.IsTaken(name) {
		return fmt.Errorf("the metric %q would share a column with a parameter or a built-in one; give it another name", name)
	}
	return nil
}

var functionName = regexp.MustCompile(`^[\pL_][\pL\pN_.]*:[\pL_][\pL\pN_.]*$`)

func checkFunction(name string) error {
	if !functionName.MatchString(name) || strings.Contains(name, ".py:") {
		return fmt.Errorf("%q is no function; write module:name, such as train:objective for objective in train.py", name)
	}
	return nil
}

func (c *Command) readInputs(key string, n *node) error {
	c.InputsPosition = n.at.String()
	if n.kind == null {
		return nil
	}
	return texts(&c.Inputs)(key, n)
}

func (c *Command) readOutputs(key string, n *node) error {
	for _, item := range entries(n) {
		var pattern string
		if err := checkedText(&pattern, checkPattern)(key, item); err != nil {
			return err
		}
		c.Outputs = append(c.Outputs, path.Clean(pattern))
	}
	slices.Sort(c.Outputs)
	c.Outputs = slices.Compact(c.Outputs)
	return nil
}

// checkPattern accepts a path or a pattern in the program's folder.
func checkPattern(pattern string) error {
	if !filepath.IsLocal(pattern) {
		return fmt.Errorf("%q is not in the program's folder, where each trial has files of its own; give a relative path", pattern)
	}
	if _, err := path.Match(pattern, ""); err != nil {
		return fmt.Errorf("%q is no valid pattern; put a backslash before a bracket that is part of a name", pattern)
	}
	return nil
}

func (m *MetricSources) read(_ string, n *node) error {
	return keys{
		"stdout":      m.readStdout,
		"tensorboard": checkedText(&m.TensorBoard, checkPattern),
		"csv":         checkedText(&m.CSV, checkPattern),
	}.read(n, "metrics key")
}

func (m *MetricSources) readStdout(key string, n *node) error {
	m.Stdout = make([]string, len(n.each()))
	for i, item := range n.each() {
		if err := checkedText(&m.Stdout[i], checkExpression)(key, item); err != nil {
			return err
		}
	}
	return nil
}

func checkExpression(text string) error {
	expression, err := regexp.Compile(text)
	if err != nil {
		return fmt.Errorf("%w; write it in single quotes, and without look-ahead or look-behind", err)
	}
	if strings.Join(expression.SubexpNames(), "") == "" {
		return errors.New(`this expression names no metric; put a named group around each number, as in 'loss=(?P<loss>\S+)'`)
	}
	return nil
}

func (c *Command) readWarm(key string, n *node) error {
	warm := true
	if n.text != warmAuto && boolean(&warm)(key, n) != nil {
		return n.errorf("warm takes auto or false")
	}
	c.Cold = !warm
	return nil
}

func (s *Spec) completeCommand(root *node) error {
	if err := s.completeProgram(root); err != nil {
		return err
	}
	if s.Metric == "" {
		return root.errorf("the key `metric` is missing; name the one of the program's metrics that ranks configurations, as in `metric: loss`")
	}
	s.Metric = s.MetricColumn(s.Metric)
	for _, a := range s.Axes {
		if a.Distribution != "" && a.Type == table.Int && slices.Equal(a.Values, []string{"0", "1"}) {
			s.Notes = append(s.Notes, "WARNING: "+a.Name+" takes just the two integers 0 and 1; for the numbers between them, write {min: 0.0, max: 1.0}")
		}
	}
	if s.Goal == "" {
		s.guessGoal()
	}
	return nil
}

// completeProgram checks the keys that say what is run.
func (s *Spec) completeProgram(root *node) error {
	c := s.Command
	c.RootPosition = cmp.Or(root.get("root"), root).at.String()
	python := root.get("python")
	switch {
	case c.Function == "" && c.Args == nil:
		return root.errorf("the key `command` is missing; add a line such as `command: [python3, train.py, \"{args}\"]`, or `function: train:objective`")
	case c.Function != "" && c.Args != nil:
		return root.get("function").errorf("give `command` or `function`, not both")
	case c.Function == "" && python != nil:
		return python.errorf("`python` goes with `function`; a command names its own interpreter")
	case root.get("args") != nil && (!slices.Contains(c.Args, allArgs) || s.Axis("args").Name != ""):
		return root.get("args").errorf("`args` says how \"{args}\" is spelled, and the command has none")
	case c.TakesAll() && s.Axis(seedPlaceholder).Name != "" && root.get("seeds") != nil:
		return root.get("seeds").errorf("give `seeds` or a parameter named seed, not both")
	}
	if c.Function != "" {
		c.Args = []string{cmp.Or(python, &node{text: "python3"}).text}
		c.Position = root.get("function").at.String()
	}
	c.PassSeed = c.Style != "" && root.get("seeds") != nil && !c.uses(seedPlaceholder)
	return nil
}
