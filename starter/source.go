package starter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/memory"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/starter/internal/shipping"
	"github.com/pcsweep/pcsweep/worker"
)

// dataFlags are the keys of a data set, for a file named on the command line.
type dataFlags struct{ set *pflag.FlagSet }

func newDataFlags(cmd *cobra.Command) dataFlags {
	set := pflag.NewFlagSet("data", pflag.ContinueOnError)
	set.String("label", "", "the label's `column`, by name or by number from 1")
	set.String("task", "", "`task`: classification, or regression to take the label as a number")
	set.StringSlice("drop", nil, "`columns` to leave out")
	set.StringSlice("keep", nil, "`columns` to use although they look like identifiers")
	set.String("group", "", "`column` whose equal values stay on one side of a split")
	set.String("missing", "", "`policy` for missing cells: mean, drop or error")
	set.String("format", "", "the file's `format`, if it is not to be detected")
	set.String("header", "", "true, false, or the `line` of the column names")
	set.String("delimiter", "", "`separator`: comma, semicolon, tab, pipe or space")
	set.String("decimal", "", "decimal `mark`: point or comma")
	set.String("sheet", "", "a workbook's `sheet`")
	set.String("test-path", "", "`file` of test rows")
	set.String("label-path", "", "`file` of labels, if the data has none")
	set.String("test-label-path", "", "`file` of the test rows' labels")
	set.String("label-key", "", "`column` on which the file of labels is joined to the rows")
	set.Bool("transpose", false, "the file has a column for each sample, and a row for each feature")
	cmd.Flags().AddFlagSet(set)
	return dataFlags{set}
}

// keys returns the flags that were given as lines of YAML, of which JSON is a part.
func (f dataFlags) keys() (lines string) {
	f.set.VisitAll(func(flag *pflag.Flag) {
		var value any = flag.Value.String()
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			value = list.GetSlice()
		}
		if flag.Changed {
			lines += "    " + strings.ReplaceAll(flag.Name, "-", "_") + ": " + quoted(value) + "\n"
		}
	})
	return lines
}

func quoted(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings always encode
	return strings.TrimSpace(text.String())
}

// source is a parsed sweep, and where it came from.
type source struct {
	spec *sweep.Spec
	text string
	dir  string // which its paths are relative to
	// inspecting is set when the data is only to be looked at.
	inspecting bool
	memory     int64 // the budget for reading it, if one was given
}

// sweepOf returns the default sweep over one file, of the default study if none is named.
func (f dataFlags) sweepOf(path, study string, overrides ...string) (*source, error) {
	key := "path"
	if isCatalogued(path) {
		key = "from"
	}
	s := &source{dir: ".", text: fmt.Sprintf("name: %s\ndatasets:\n  - %s: %s\n%s", quoted(sweep.NameAfter(path)), key, quoted(path), f.keys())}
	if study != "" {
		s.text = "study: " + quoted(study) + "\n" + s.text
	}
	var err error
	if s.spec, err = sweep.Parse("", []byte(s.text), registry.Vocabulary(), overrides...); err != nil {
		fault, _ := errors.AsType[*sweep.Error](err)
		return nil, usagef("%s", fault.Cause)
	}
	s.spec.Datasets[0].Position = ""
	return s, nil
}

// sweepFlags say which sweep a command is about.
type sweepFlags struct {
	dataFlags
	data, study, name, device string
	only, overrides           []string
}

func (f *sweepFlags) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.data, "data", "", "run the default sweep on this data `file`, with no sweep file")
	cmd.Flags().StringVar(&f.study, "study", "", "the `study` for --data: mlp trains networks, pcr regresses on components (default mlp)")
	cmd.Flags().StringVar(&f.name, "name", "", "the sweep's `name`, in place of the file's")
	cmd.Flags().StringVar(&f.device, "device", "", "`device` to train on, cpu or cuda, in place of the file's")
	cmd.Flags().StringSliceVar(&f.only, "dataset", nil, "take only the data sets with these `names`")
	cmd.Flags().StringArrayVar(&f.overrides, "set", nil, "override a key or a parameter with `KEY=VALUE`, such as seeds=3; may be repeated")
	f.dataFlags = newDataFlags(cmd)
	cmd.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) > 1:
			return fmt.Errorf("give one sweep file; leave out %q, or put its flag before it, as in --set seeds=3", args[1])
		case len(args) == 1 && f.data != "":
			return fmt.Errorf("give one sweep file or --data, not both; leave out %q, or put its flag before it, as in --label species", args[0])
		case len(args) == 0 && f.data == "":
			return errors.New("give one sweep file, or --data with a data file")
		case f.data == "" && f.keys()+f.study != "":
			return errors.New("--study, --label and the other data flags go with --data; a sweep file has keys of the same names")
		}
		return checkDevice(f.device)
	}
}

func checkDevice(device string) error {
	if device != "" && device != sweep.CPU && device != sweep.CUDA {
		return fmt.Errorf("--device must be cpu or cuda, not %q", device)
	}
	return nil
}

// requireDevice refuses a device that this machine cannot train on.
func requireDevice(device string) error {
	if device != sweep.CUDA {
		return nil
	}
	if _, err := worker.GPUs(); err != nil {
		return usagef("cannot train on CUDA: %w; to train on the processor, use --device cpu", err)
	}
	return nil
}

func (f *sweepFlags) read(ctx context.Context, args []string) (s *source, err error) {
	if f.data != "" {
		s, err = f.sweepOf(f.data, f.study, f.overrides...)
	} else {
		s, err = readSweepFile(ctx, args[0], f.overrides)
	}
	if err != nil {
		return nil, err
	}
	for _, override := range f.overrides {
		s.text = strings.TrimRight(s.text, "\n") + "\n" + sweep.OverrideComment + quoted(override) + "\n"
	}
	if len(f.only) > 0 {
		if err := s.spec.Only(f.only); err != nil {
			return nil, usagef("--dataset: %w", err)
		}
	}
	s.spec.Name = cmp.Or(f.name, s.spec.Name)
	if f.device != "" {
		study, _ := registry.Find(s.spec.Study) // which has just been parsed
		if err := s.spec.UseDevice(study.Study.Study, f.device); err != nil {
			return nil, usagef("--device: %w", err)
		}
	}
	if err := sweep.CheckName(s.spec.Name); err != nil {
		return nil, usagef("--name: %w", err)
	}
	return s, nil
}

// readSource reads a sweep file, or standard input for "-".
func readSource(path string) (content []byte, err error) {
	f := os.Stdin
	if path != "-" {
		if f, err = os.Open(path); err != nil {
			return nil, usagef("%s: %s", path, phrase.CannotRead(path, err))
		}
		defer f.Close()
	}
	if content, err = io.ReadAll(io.LimitReader(f, sweep.MaxFileBytes+1)); err != nil {
		return nil, usagef("%s: %s", path, phrase.CannotRead(path, err))
	}
	return content, nil
}

func readSweepFile(ctx context.Context, path string, overrides []string) (*source, error) {
	content, err := readSource(path)
	if err != nil {
		return nil, err
	}
	if path == "-" {
		path = "stdin.yaml" // which names the sweep, and stands in messages
	}
	s := &source{text: sweep.Text(content), dir: filepath.Dir(path)}
	s.spec, err = sweep.Parse(path, content, registry.Vocabulary(), overrides...)
	if extension := strings.ToLower(filepath.Ext(path)); err != nil && extension != ".yaml" && extension != ".yml" && extension != ".json" {
		err = fmt.Errorf("%w\n  if this is a data file, name it with --data", err)
	} else if err == nil && s.spec.Command != nil {
		err = shipping.Find(ctx, s.spec, path)
	}
	return s, err
}

var address = regexp.MustCompile(`[a-zA-Z][a-zA-Z0-9]*://[^\s"']+`)

// redact removes secrets from a source whose data has been read.
func (s *source) redact() {
	for i := range s.spec.Datasets {
		for _, location := range s.spec.Datasets[i].Locations() {
			s.text = strings.ReplaceAll(s.text, *location, dataset.Redact(*location))
			*location = dataset.Redact(*location)
		}
	}
	s.text = address.ReplaceAllStringFunc(s.text, dataset.Redact)
}

// loader reads a source's data here, and shows its progress when that takes a while.
func (a *app) loader(s *source) *dataset.Loader {
	began := time.Now()
	l := &dataset.Loader{Base: s.dir, DataDir: a.dataDir, CacheDir: a.cacheDir(), Targets: s.inspecting, Memory: cmp.Or(s.memory, memory.Budget())}
	l.Progress = func(what string, done, total int64) {
		if time.Since(began) < time.Second {
			return
		}
		detail := phrase.Bytes(float64(done))
		share := 0.0
		if total > 0 {
			detail = detail + " of " + phrase.Bytes(float64(total))
			share = float64(done) / float64(total)
		}
		a.console.Progress(what, share, detail)
	}
	return l
}

// load reads one of a source's data sets, and adds to an error where the sweep file declares it.
func (a *app) load(ctx context.Context, s *source, i int) (*dataset.Table, *dataset.Info, error) {
	d := s.spec.Datasets[i]
	table, info, err := a.loader(s).Load(ctx, d, s.spec.Split)
	a.console.Clear()
	if err != nil && d.Position != "" {
		err = fmt.Errorf("%w\n  in the data set %q at %s", err, d.Name, d.Position)
	}
	return table, info, err
}
