package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/table"
)

const defaultSeeds = 10

// Parse reads a sweep file. The file's path gives the default name and starts
// every error. Errors are of type *Error, joined if there are several.
// Each override is KEY=VALUE, as for --set.
func Parse(file string, source []byte, v Vocabulary, overrides ...string) (*Spec, error) {
	root, err := readYAML(file, source)
	if err != nil {
		return nil, err
	}
	if root.kind == null {
		return nil, root.errorf("the sweep file is empty; it needs at least a line such as `datasets: [heart]`")
	}
	if tool := root.foreignTool(); tool != "" {
		return nil, root.errorf("this is %s, and no sweep file of pcsweep's; `pcsweep import %s` prints one for it", tool, file)
	}
	for _, override := range overrides {
		if err := root.override(override); err != nil {
			return nil, err
		}
	}
	study, err := v.study(root.get("study"))
	if err != nil {
		return nil, err
	}
	s := study.defaults(NameAfter(file))
	k := s.keys(study, v)
	s.addSharingKeys(k)
	if err := study.form().addKeys(s, k, root); err != nil {
		return nil, err
	}
	s.addObjectiveKeys(k)
	if err := v.checkPlaces(study, k, root); err != nil {
		return nil, err
	}
	if err := k.read(root, "key"); err != nil {
		return nil, err
	}
	if err := s.complete(study, root); err != nil {
		return s, err
	}
	if err := s.completeByStudy(study, root); err != nil {
		return s, err
	}
	s.dropUnusedAxes(root)
	return s, nil
}

func (v Vocabulary) study(n *node) (Study, error) {
	var names []string
	for _, s := range v.Studies {
		names = append(names, s.Name)
	}
	name := names[0]
	if n != nil {
		if err := text(&name, names...)("study", n); err != nil {
			return Study{}, err
		}
	}
	return v.Studies[slices.Index(names, name)], nil
}

func (study Study) defaults(name string) *Spec {
	s := &Spec{
		Name: name, Study: study.Name, Numerics: study.Numerics, Seeds: firstSeeds(defaultSeeds),
		Split: Split{Test: 0.3}, Baseline: study.Baseline, KeepModels: !study.NoModels,
	}
	for _, p := range study.Params {
		s.Axes = append(s.Axes, Axis{Param: p, Values: p.Default})
	}
	return s
}

func firstSeeds(n int) []int64 {
	seeds := make([]int64, n)
	for i := range seeds {
		seeds[i] = int64(i)
	}
	return seeds
}

func (s *Spec) keys(study Study, v Vocabulary) keys {
	return keys{
		"name":             checkedText(&s.Name, CheckName),
		"study":            text(&s.Study),
		"seeds":            s.readSeeds,
		"params":           s.readParams,
		"split":            s.readSplit,
		"search":           s.readSearch,
		"pool":             checkedText(&s.Pool, checkPool),
		"device":           text(&s.Device, CPU, CUDA),
		"parallelism":      integer(&s.Parallelism, 1, MaxTrials),
		"keep_models":      boolean(&s.KeepModels),
		"keep_checkpoints": boolean(&s.KeepCheckpoints),
		"metric":           text(&s.Metric, study.metricNames()...),
		"goal":             text((*string)(&s.Goal), string(Max), string(Min)),
		"baseline":         text(&s.Baseline, s.Axis(MethodParam).Choices...),
		"datasets": func(_ string, n *node) (err error) {
			s.Datasets, err = v.datasets(s, study, n)
			return err
		},
		"exclude": readLast,
		"include": readLast,
		"explain": readLast,
		"tune":    readLast,
	}
}

// readLast stands for a key that needs the others to have been read.
func readLast(string, *node) error { return nil }

func (s *Spec) readSplit(_ string, n *node) error {
	fix := func(seed string) {
		s.Split.Fixed = true
		s.Split.Seed = parseSeed(seed)
	}
	k := keys{
		"test":       share(&s.Split.Test, false),
		"validation": share(&s.Split.Validation, true),
		"seed":       one(seedParam, fix),
		"folds":      integer(&s.Split.Folds, 2, mostFolds),
	}
	return k.read(n, "split key")
}

func (study Study) metricNames() (names []string) {
	for _, m := range study.Metrics {
		names = append(names, m.Name)
		if twin, ok := ValidationTwin(m.Name); ok {
			names = append(names, twin)
		}
	}
	return names
}

var seedParam = Param{Name: "seeds", Type: table.Int, Max: 1<<53 - 1}

func parseSeed(canonical string) int64 {
	seed, _ := strconv.ParseInt(canonical, 10, 64)
	return seed
}

func (s *Spec) readSeeds(key string, n *node) error {
	if n.kind == scalar {
		var count int
		err := integer(&count, 1, MaxTrials)(key, n)
		s.Seeds = firstSeeds(count)
		return err
	}
	values, err := seedParam.values(n)
	s.Seeds = make([]int64, len(values))
	for i, value := range values {
		s.Seeds[i] = parseSeed(value)
	}
	return err
}

func (s *Spec) readParams(_ string, params *node) error {
	if params.kind == null {
		return nil
	}
	k := keys{}
	for i := range s.Axes {
		axis := &s.Axes[i]
		k[axis.Name] = func(_ string, n *node) error {
			if axis.Replaces != "" && params.get(axis.Replaces) != nil {
				return n.errorf("give %s or %s, not both", axis.Replaces, axis.Name)
			}
			if replaced := slices.IndexFunc(s.Axes, func(a Axis) bool { return a.Name == axis.Replaces }); replaced >= 0 {
				s.Axes[replaced].Values = nil
			}
			return axis.read(n)
		}
	}
	return k.read(params, "parameter")
}

// complete fills in the defaults that depend on other keys, and checks the whole.
func (s *Spec) complete(study Study, root *node) error {
	if err := s.completeNoData(study, root); err != nil {
		return err
	}
	if len(s.Datasets) == 0 {
		return root.errorf("the key `datasets` is missing; add a line such as `datasets: [heart]`")
	}
	if err := s.completeFolds(root); err != nil {
		return err
	}
	if err := s.readRules(root); err != nil {
		return err
	}
	if err := s.completeSearch(study, root); err != nil {
		return err
	}
	if trials := s.size(); trials > MaxTrials {
		return cmp.Or(root.get("params"), root).errorf("this sweep has %.0f trials, and the limit is %d", trials, MaxTrials)
	}
	if err := study.CheckDevice(s.Device); err != nil {
		return root.get("device").errorf("%v", err)
	}
	if study.NoModels && s.KeepModels {
		s.KeepModels = false
		s.Notes = append(s.Notes, "keep_models has no effect: the study "+study.Name+" keeps no models")
	}
	if err := s.completeResources(root); err != nil {
		return err
	}
	s.completeDevice(study)
	s.noteIdleParams(root)
	s.noteIdleBaseline(root)
	s.noteKinds(root)
	s.noteTasks(root)
	return errors.Join(
		s.checkConfigs(study, root),
		study.form().completeMetric(s, study, root),
		s.completeObjectives(study, root),
		s.checkSearchMetric(study, root),
		s.checkLiveMetric(study, root),
		s.readTune(study, root),
		s.readExplain(study, root.get("explain")),
	)
}

// completeDevice lets the pool gpu and the device cuda each imply the other.
func (s *Spec) completeDevice(study Study) {
	if s.Device == "" && s.Pool == GPUPool && !study.CPUOnly {
		s.Device = CUDA
	}
	if s.Pool == "" && s.Device == CUDA {
		s.Pool = GPUPool
	}
	s.Pool = cmp.Or(s.Pool, CPU)
	s.Device = cmp.Or(s.Device, CPU)
}

func checkPool(name string) error {
	if name == "control" {
		return errors.New("the pool \"control\" runs no training; choose cpu, gpu or another name")
	}
	return CheckName(name)
}

// gives reports whether the file sets a parameter, for the sweep or for a data set.
func (s *Spec) gives(root *node, name string) bool {
	if params := root.get("params"); params != nil && params.get(name) != nil {
		return true
	}
	return slices.ContainsFunc(s.Datasets, func(d Dataset) bool { return d.Params[name] != nil })
}

// noteIdleParams tells of parameters that the file gives, and that apply to no configuration.
func (s *Spec) noteIdleParams(root *node) {
	for _, a := range s.Axes {
		if a.When == nil || !s.gives(root, a.Name) {
			continue
		}
		if !slices.ContainsFunc(s.Values(a.When.Param), func(v string) bool { return slices.Contains(a.When.Values, v) }) {
			s.Notes = append(s.Notes, fmt.Sprintf("%s has no effect: it applies only to %s", a.Name, strings.Join(a.When.Values, ", ")))
		}
	}
}

// noteIdleBaseline tells where the baseline that the file names is not among the methods.
func (s *Spec) noteIdleBaseline(root *node) {
	if root.get("baseline") == nil {
		return
	}
	if !slices.Contains(s.Values(MethodParam), s.Baseline) {
		s.Notes = append(s.Notes, fmt.Sprintf("the baseline %s is not swept, so each data set's leader takes its place", s.Baseline))
		return
	}
	for _, d := range s.Datasets {
		if !slices.Contains(s.On(d.Variant()).Axis(MethodParam).Values, s.Baseline) {
			s.Notes = append(s.Notes, fmt.Sprintf("%s: the baseline %s is not swept, so the leader takes its place", d.Name, s.Baseline))
		}
	}
}
