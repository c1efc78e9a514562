package bundle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// addData writes the data sets that came from files. Those of the catalogue and the generators can be had again by name.
func (b *bundle) addData(ctx context.Context) error {
	for i, d := range b.run.Spec.Datasets {
		isOwn := slices.ContainsFunc(d.Locations(), func(location *string) bool { return *location != "" })
		if !isOwn {
			continue
		}
		if b.infos[i] == nil {
			b.notef("The run never read the data set %q, so the bundle lacks it.", d.Name)
			continue
		}
		if err := b.addDataset(ctx, i); err != nil {
			return fmt.Errorf("the data set %q: %w", d.Name, err)
		}
	}
	return nil
}

// dataKeys are the keys of a data set in a sweep file.
type dataKeys struct {
	Path     string   `json:"path"`
	TestPath string   `json:"test_path,omitempty"`
	Label    string   `json:"label"`
	Group    string   `json:"group,omitempty"`
	Task     string   `json:"task,omitempty"`
	Keep     []string `json:"keep,omitempty"`
}

// naming is what a table's columns and classes are called in its file.
type naming struct {
	features, classes []string
	label, group      string
}

// addDataset writes a table as it was parsed, and reads it back to be sure that it gives the same trials.
// Names can mislead the reader, as a class named NA does, so plain ones are tried next.
func (b *bundle) addDataset(ctx context.Context, i int) error {
	const heldBytes = 64 << 20
	info := b.infos[i]
	stored, err := b.repo.Table(ctx, info.Data.Hash, heldBytes)
	if err != nil {
		return err
	}
	own := naming{info.FeatureNames, info.ClassNames, unusedName(info.Label, info.FeatureNames), unusedName("group", append(slices.Clone(info.FeatureNames), info.Label))}
	plain := naming{numbered("x", len(info.FeatureNames)), numbered("", len(info.ClassNames)), "label", "group"}
	for _, names := range []naming{own, plain} {
		keys, err := b.writeDataset(ctx, i, stored, names)
		if err != nil {
			return err
		}
		// Without keep, a feature that looks like a key would be left out.
		for _, keys.Keep = range [][]string{nil, names.features} {
			text, _ := json.Marshal(keys) // it holds only text
			b.dataFiles[info.Name] = string(text)
			if same, err := b.readsBack(ctx, keys, info); same || err != nil {
				return err
			}
		}
	}
	b.notef("The file of the data set %q does not read back as the table that the run had, so a repeat may differ.", info.Name)
	return nil
}

func unusedName(name string, taken []string) string {
	for name == "" || slices.Contains(taken, name) {
		name += "_"
	}
	return name
}

func numbered(prefix string, count int) (names []string) {
	for i := range count {
		names = append(names, prefix+strconv.Itoa(i))
	}
	return names
}

func (b *bundle) writeDataset(ctx context.Context, i int, stored *repo.Table, names naming) (dataKeys, error) {
	outline := stored.Outline
	stem := fmt.Sprintf("%s/%d-%s", dataFolder, i+1, sweep.NameAfter(b.infos[i].Name+".arrow"))
	keys := dataKeys{Path: stem + ".arrow", Label: names.label}
	if outline.Groups != nil {
		keys.Group = names.group
	}
	if outline.Targets != nil {
		keys.Task = string(sweep.Regression)
	}
	if outline.TestFrom == 0 {
		return keys, b.writeRows(ctx, keys.Path, stored, names, 0, outline.Len())
	}
	keys.TestPath = stem + "-test.arrow"
	return keys, errors.Join(
		b.writeRows(ctx, keys.Path, stored, names, 0, outline.TestFrom),
		b.writeRows(ctx, keys.TestPath, stored, names, outline.TestFrom, outline.Len()),
	)
}

// writeRows writes the rows from first up to end as an Arrow file, which keeps every bit of a number.
func (b *bundle) writeRows(ctx context.Context, name string, stored *repo.Table, names naming, first, end int) error {
	outline := stored.Outline
	columns := table.Columns(table.Float, names.features...)
	if outline.Groups != nil {
		columns = append(columns, table.Column{Name: names.group, Type: table.Int})
	}
	label := table.Column{Name: names.label, Type: table.Text}
	if outline.Targets != nil {
		label.Type = table.Float
	}
	var order []int
	for place := first; place < end; place++ {
		order = append(order, place)
	}
	return b.create(name, func(f *os.File) error {
		w := artifacts.NewTableWriter(f, append(columns, label))
		reader := stored.Rows(ctx, order)
		values := make([]float64, stored.Features)
		var row table.Row
		for i, place := range order {
			reader.Read(i, values)
			row = row[:0]
			for _, value := range values {
				row = append(row, value)
			}
			if outline.Groups != nil {
				row = append(row, int64(outline.Groups[place]))
			}
			if outline.Targets != nil {
				row = append(row, outline.Targets[place])
			} else {
				row = append(row, names.classes[outline.Labels[place]])
			}
			w.Append(row)
		}
		return errors.Join(reader.Err, w.Close())
	})
}

func (b *bundle) readsBack(ctx context.Context, keys dataKeys, info *dataset.Info) (same bool, err error) {
	d := sweep.Dataset{
		Name: info.Name, Path: keys.Path, TestPath: keys.TestPath, Label: keys.Label, Group: keys.Group, Keep: keys.Keep,
		Regression: keys.Task != "",
	}
	loader := &dataset.Loader{Base: b.dir}
	_, read, err := loader.Load(ctx, d, b.run.Spec.Split)
	if _, refused := errors.AsType[*dataset.Error](err); refused {
		return false, nil
	}
	return err == nil && read.Data.Hash == info.Data.Hash, err
}
