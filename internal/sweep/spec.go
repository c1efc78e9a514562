// Package sweep reads the sweep file, spans its grid and names its trials. It
// does no input or output.
package sweep

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Limits on a sweep.
const (
	MaxFileBytes = 1 << 20
	MaxTrials    = 1_000_000
	maxDatasets  = 256
	maxNameBytes = 100
)

// The devices, and the pools that they run on unless told otherwise.
const (
	CPU     = "cpu"
	CUDA    = "cuda"
	GPUPool = "gpu"
)

// Spec is a valid sweep with every default filled in. Runs store it, so that
// later releases span the same grid whatever they have added.
type Spec struct {
	Name        string    `json:"name"`
	Study       string    `json:"study"`
	Numerics    int       `json:"numerics"`
	Datasets    []Dataset `json:"datasets"`
	Seeds       []int64   `json:"seeds"`
	Axes        []Axis    `json:"axes"`
	Split       Split     `json:"split"`
	Pool        string    `json:"pool"`
	Device      string    `json:"device"`
	Parallelism int       `json:"parallelism,omitempty"`
	Metric      string    `json:"metric"`
	Goal        Goal      `json:"goal"`
	Baseline    string    `json:"baseline"`
	KeepModels  bool      `json:"keep_models"`
	// Others has the metrics after the first, which together give a Pareto front.
	Others      []Objective  `json:"others,omitempty"`
	Constraints []Constraint `json:"constraints,omitempty"`
	// KeepCheckpoints keeps each trial's last state, from which a longer trial can go on.
	KeepCheckpoints bool     `json:"keep_checkpoints,omitempty"`
	Search          *Search  `json:"search,omitempty"`
	Explain         *Explain `json:"explain,omitempty"`
	Sharing
	// Exclude takes configurations out of the grid or the search, and Include adds some.
	Exclude []Rule `json:"exclude,omitempty"`
	Include []Rule `json:"include,omitempty"`
	// Tune names the parameters that are chosen for each method on validation rows.
	Tune []string `json:"tune,omitempty"`
	// Reduce, if set, says which epoch of a trial's curves stands for it.
	Reduce string `json:"reduce,omitempty"`
	// Requires names the columns without which a stored result is of no use, and is computed again.
	Requires []string `json:"requires,omitempty"`
	// GoalGuessed is set if neither the file nor the metric's name says which end is better.
	GoalGuessed bool `json:"goal_guessed,omitempty"`

	// Command is set in a study that runs the user's program.
	Command *Command `json:"command,omitempty"`

	// Notes tell the user of settings that have no effect.
	Notes []string `json:"-"`
	// unknown tells of a stored field that this release does not have.
	unknown string
}

// Split holds the share of rows kept for testing, and the share of the rest
// kept for validation.
type Split struct {
	Test       float64 `json:"test"`
	Validation float64 `json:"validation"`
	// Fixed makes Seed draw the split and the noise of every trial.
	Fixed bool  `json:"fixed,omitempty"`
	Seed  int64 `json:"seed,omitempty"`
	// Folds, if set, makes consecutive seeds the folds of a cross-validation. Test is then 1/Folds.
	Folds int `json:"folds,omitempty"`
	// All makes every row a training row, whatever the shares, and also those of a table's own test part.
	All bool `json:"all,omitempty"`
}

// SeedFor returns the seed that draws the split and the noise of a trial with the given one.
func (s Split) SeedFor(seed int64) int64 {
	if s.Fixed {
		return s.Seed
	}
	return seed
}

// Goal says which end of a metric is better.
type Goal string

// The goals.
const (
	Max Goal = "max"
	Min Goal = "min"
)

// Dataset says where a data set comes from and how to read it. It has Path,
// From, both, or Generate.
type Dataset struct {
	Name     string   `json:"name"`
	From     string   `json:"from,omitempty"`
	Path     string   `json:"path,omitempty"`
	TestPath string   `json:"test_path,omitempty"`
	Format   string   `json:"format,omitempty"`
	Header   int      `json:"header,omitempty"` // the line of the column names, or a constant below
	Label    string   `json:"label,omitempty"`
	Group    string   `json:"group,omitempty"`
	Drop     []string `json:"drop,omitempty"`
	Keep     []string `json:"keep,omitempty"`
	Missing  string   `json:"missing,omitempty"`

	LabelPath     string `json:"label_path,omitempty"`
	TestLabelPath string `json:"test_label_path,omitempty"`
	LabelKey      string `json:"label_key,omitempty"` // the column that joins LabelPath to the rows
	Transpose     bool   `json:"transpose,omitempty"`
	Delimiter     string `json:"delimiter,omitempty"`
	Decimal       string `json:"decimal,omitempty"`
	Sheet         string `json:"sheet,omitempty"`

	Generate string         `json:"generate,omitempty"`
	Settings map[string]int `json:"settings,omitempty"` // the generator's
	// Params are the data set's own values; see Variant.
	Params map[string][]string `json:"params,omitempty"`
	// Drawn data has no table.
	Drawn bool `json:"drawn,omitempty"`
	// Regression takes the label as a number. The study or the key `task` sets it.
	Regression bool `json:"regression,omitempty"`

	// Position is where the sweep file declares it, as FILE:LINE:COLUMN.
	Position string `json:"-"`
}

// Locations returns the fields that hold a path or an address.
func (d *Dataset) Locations() []*string {
	return []*string{&d.Path, &d.TestPath, &d.LabelPath, &d.TestLabelPath}
}

// Values of Dataset.Header that are no line number.
const (
	DetectHeader = 0
	NoHeader     = -1
	HasHeader    = -2
)

// Values of Dataset.Missing. The empty one means FillMissing.
const (
	FillMissing   = "mean"
	DropMissing   = "drop"
	RefuseMissing = "error"
)

const unsafeInName = `/\<>:"|?*`

// CheckName reports why a name cannot stand for a sweep, project or pool. Such
// names become folders on any system.
func CheckName(name string) error {
	if err := checkLabel(name); err != nil {
		return err
	}
	if strings.ContainsAny(name, unsafeInName) || name != strings.Trim(name, ". ") {
		return fmt.Errorf("the name %q must not contain any of %s, nor start or end with a dot or space", name, unsafeInName)
	}
	return nil
}

func checkLabel(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("a name must not be empty")
	case len(name) > maxNameBytes:
		return fmt.Errorf("a name must not be longer than %d bytes", maxNameBytes)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("the name %q must not contain control characters", name)
	}
	return nil
}

// NameAfter returns a valid name made from a file's path or address.
func NameAfter(file string) string {
	if strings.Contains(file, "://") {
		file, _, _ = strings.Cut(file, "?")
	}
	file = norm.NFC.String(file) // macOS spells a file's accents apart from their letters, and keyboards do not
	name := strings.TrimSuffix(path.Base(strings.ReplaceAll(file, `\`, "/")), ".gz")
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(unsafeInName, r) || unicode.IsControl(r) {
			return '-'
		}
		return r
	}, strings.TrimSuffix(name, path.Ext(name)))
	name = strings.Trim(strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], ""), ". ")
	if CheckName(name) != nil {
		return "sweep"
	}
	return name
}

// UseDevice overrides the file's device. The pools cpu and gpu follow it, and any other stays.
// It refuses a device on which the study cannot train the sweep.
func (s *Spec) UseDevice(study Study, device string) error {
	if err := study.CheckDevice(device); err != nil {
		return err
	}
	switch {
	case device == CUDA && s.Device == CPU && s.Pool == CPU:
		s.Pool = GPUPool
	case device == CPU && s.Device == CUDA && s.Pool == GPUPool:
		s.Pool = CPU
	}
	s.Device = device
	return study.checkGPU(s)
}
