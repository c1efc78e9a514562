package sweep

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/pcsweep/pcsweep/internal/table"
)

// LengthParam is the free parameter that says only how long a command's trial goes on.
const LengthParam = "epochs"

// The values of Spec.Reduce.
const (
	LastEpoch = "last"
	BestEpoch = "best"
)

// Command is the user's program, which each trial runs once.
type Command struct {
	// Args have their placeholders still in them. With a Function, they are just the interpreter.
	Args     []string `json:"args"`
	Function string   `json:"function,omitempty"`
	// Style is how {args} spells the parameters, or "" if the command has no {args}. PassSeed adds the seed to them.
	Style    string `json:"style,omitempty"`
	PassSeed bool   `json:"pass_seed,omitempty"`
	// Negations has the flags that turn parameters off, such as --no-augment, where the program's source has those.
	Negations map[string]string `json:"negations,omitempty"`
	// Env has placeholders too.
	Env      map[string]string `json:"env,omitempty"`
	Metrics  MetricSources     `json:"metrics,omitzero"`
	Inputs   []string          `json:"inputs,omitempty"`
	Outputs  []string          `json:"outputs,omitempty"`
	Revision string            `json:"revision,omitempty"`
	Timeout  time.Duration     `json:"timeout,omitempty"`
	// Cold forbids warm starts.
	Cold bool `json:"cold,omitempty"`

	// Files and Named are set by SetFiles. Every trial gets Files, whose digest is
	// FilesHash, and those of Named that its arguments name.
	Files     []File          `json:"files,omitempty"`
	FilesHash string          `json:"files_hash,omitempty"`
	Named     map[string]File `json:"named,omitempty"`
	// Imports names the libraries that the shipped Python files import, and LocalHash is
	// the digest of those that are the user's own code, as after `pip install -e`.
	Imports   []string `json:"imports,omitempty"`
	LocalHash string   `json:"local_hash,omitempty"`
	// Commit is that of the git repository which the files came from. No id covers it.
	Commit string `json:"commit,omitempty"`

	// Root is the folder of the files, as the sweep file has it.
	Root string `json:"-"`
	// These are where the sweep file has the keys, as FILE:LINE:COLUMN.
	Position, InputsPosition, RootPosition string `json:"-"`
}

// MetricSources says where a program's metrics are, besides $PCSWEEP_METRICS.
type MetricSources struct {
	// Stdout has regular expressions, whose named groups are metrics.
	Stdout []string `json:"stdout,omitempty"`
	// These are paths or patterns in the program's folder.
	TensorBoard string `json:"tensorboard,omitempty"`
	CSV         string `json:"csv,omitempty"`
}

// File is a file that is shipped to the program.
type File struct {
	// Path has forward slashes, and is relative to the root.
	Path       string `json:"path"`
	SHA256     string `json:"sha256"`
	Executable bool   `json:"executable,omitempty"`
}

// TakesAll reports whether the program gets every parameter by name, from {args} or as a function.
func (c *Command) TakesAll() bool { return c.Style != "" || c.Function != "" }

// SetFiles takes the files that every trial gets, and those that arguments name, by argument.
func (c *Command) SetFiles(inputs []File, named map[string]File) {
	c.Files = inputs
	c.Named = named
	c.FilesHash = DigestFiles(inputs)
}

// DigestFiles stands for some files' paths and content.
func DigestFiles(files []File) string {
	var parts []string
	for _, f := range files {
		parts = append(parts, f.SHA256+" "+f.Path)
	}
	slices.Sort(parts)
	return Digest(slices.Compact(parts)...)
}

// NamedBy returns the files that a trial's arguments name.
func (s *Spec) NamedBy(params Config, seed int64) (files []File) {
	for _, arg := range s.Arguments(params, seed, "") {
		if f, named := s.Command.Named[arg]; named {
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
	var texts, literals []string
	for _, a := range s.Axes {
		if a.Type == table.Text {
			texts = append(texts, a.Name)
		}
		if a.HasLiteral(params[a.Name]) {
			literals = append(literals, a.Name)
		}
	}
	slices.Sort(texts)
	slices.Sort(literals)
	parts := []string{Digest(c.Args...), c.Revision, c.FilesHash, DigestFiles(s.NamedBy(params, seed)), Digest(texts...)}
	// What is not set adds nothing, so that a key of a later release changes no id.
	add := func(key string, values ...string) {
		if len(values) > 0 && values[0] != "" {
			parts = append(parts, key, Digest(values...))
		}
	}
	add("literals", literals...)
	add("function", c.Function)
	add("args", c.Style, strconv.FormatBool(c.PassSeed))
	add("stdout", c.Metrics.Stdout...)
	add("tensorboard", c.Metrics.TensorBoard)
	add("csv", c.Metrics.CSV)
	add("outputs", c.Outputs...)
	add("local", c.LocalHash)
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		add("env", name, c.Env[name])
	}
	if c.Function != "" { // the number that it returns is stored under this name
		add("metric", s.Metric)
	}
	return " " + Digest(parts...)
}
