package bundle

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/starter/internal/shipping"
)

// shipped returns the files that went with a program.
func shipped(spec *sweep.Spec) []sweep.File {
	if spec.Command == nil {
		return nil
	}
	return slices.AppendSeq(slices.Clone(spec.Command.Files), maps.Values(spec.Command.Named))
}

func (b *bundle) addCode(ctx context.Context) error {
	for _, file := range shipped(b.run.Spec) {
		if isSecretFile(file.Path) {
			continue
		}
		err := b.create(codeFolder+"/"+file.Path, func(f *os.File) error {
			if file.Executable {
				if err := f.Chmod(0o755); err != nil {
					return err
				}
			}
			return b.repo.File(ctx, file.SHA256, f)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// addSweepFile writes the file as it was submitted, and one that stands for the run by itself, with no flags and no outside paths.
func (b *bundle) addSweepFile(ctx context.Context) error {
	if err := b.writeText(originalFile, b.run.Source); err != nil {
		return err
	}
	changes := sweep.Rewriting{Overrides: b.overrides(), Datasets: map[string]string{}}
	for _, name := range b.run.Spec.DatasetNames() {
		changes.Datasets[name] = b.dataFiles[name]
	}
	text, err := sweep.Rewrite(b.run.Source, registry.Vocabulary(), changes)
	if err != nil {
		b.notef("This release cannot read the run's sweep file, so the bundle has it only as %s: %v", originalFile, err)
		return nil
	}
	if err := b.writeText(sweepFile, text); err != nil {
		return err
	}
	if b.run.Spec.Command != nil && !b.secrets.found() {
		b.checkProgram(ctx, text)
	}
	return nil
}

// overrides returns the run's --set flags, which its source has as comments, and then those that stand for its other flags.
func (b *bundle) overrides() (overrides []string) {
	for line := range strings.Lines(b.run.Source) {
		var override string
		if quoted, isSet := strings.CutPrefix(line, sweep.OverrideComment); isSet && json.Unmarshal([]byte(quoted), &override) == nil {
			overrides = append(overrides, override)
		}
	}
	set := func(key, value string) {
		quoted, _ := json.Marshal(value) // text always encodes
		overrides = append(overrides, key+"="+string(quoted))
	}
	set("name", b.run.Name)
	set("device", b.run.Spec.Device)
	if shipped(b.run.Spec) != nil {
		set("root", codeFolder)
	} else if b.run.Spec.Command != nil {
		set("root", ".")
	}
	return overrides
}

// checkProgram notes where the bundle's program is not the one that the run had.
func (b *bundle) checkProgram(ctx context.Context, text string) {
	spec, err := sweep.Parse(sweepFile, []byte(text), registry.Vocabulary())
	if err == nil {
		err = shipping.Find(ctx, spec, b.path(sweepFile))
	}
	ran := b.run.Spec.Command
	switch {
	case err != nil:
		b.notef("The sweep file needs mending before it runs elsewhere: %v", err)
	case ran.LocalHash != "":
		b.notef("The program imports a package that was installed with `pip install -e`, and the bundle lacks that.")
	case spec.Command.FilesHash != ran.FilesHash || !maps.Equal(spec.Command.Named, ran.Named):
		b.notef("The program names files by their place on the sender's machine, so a repeat gets new trial ids.")
	}
	if err == nil {
		b.notes = append(b.notes, spec.Notes...)
	}
}
