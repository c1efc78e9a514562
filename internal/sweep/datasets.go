package sweep

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/table"
)

func (v Vocabulary) datasets(s *Spec, study Study, n *node) ([]Dataset, error) {
	items := n.each()
	switch {
	case n.kind == null || len(items) == 0:
		return nil, n.errorf("datasets is empty; name at least one, such as `datasets: [heart]`")
	case len(items) > maxDatasets:
		return nil, n.errorf("a sweep may have at most %d data sets, and this has %d", maxDatasets, len(items))
	}
	var all []Dataset
	var faults []error
	ownValues := 0
	for _, item := range items {
		d, err := v.dataset(s, study, item)
		for _, values := range d.Params {
			ownValues += len(values)
			if ownValues > MaxTrials {
				return nil, item.errorf("the data sets' own parameters have more than %d values in all", MaxTrials)
			}
		}
		namesake := slices.IndexFunc(all, func(other Dataset) bool { return other.Name == d.Name })
		switch {
		case err != nil:
			faults = append(faults, err)
		case namesake < 0:
			all = append(all, d)
		case !d.sameAs(all[namesake]):
			faults = append(faults, item.errorf("two data sets are named %q; give one another `name`", d.Name))
		}
	}
	return all, errors.Join(faults...)
}

func (d Dataset) sameAs(other Dataset) bool {
	d.Position = other.Position
	return reflect.DeepEqual(d, other)
}

func (v Vocabulary) dataset(s *Spec, study Study, n *node) (d Dataset, err error) {
	d.Position = n.at.String()
	d.Regression = study.Regression
	k := keys{"name": checkedText(&d.Name, checkLabel), "params": func(_ string, n *node) error { return s.readOwn(&d, n) }}
	switch generator := n.get("generate"); {
	case n.kind == scalar && strings.ContainsAny(n.text, `./\`):
		d.Path = n.text
	case n.kind == scalar && slices.Contains(study.Drawn, n.text):
		d.Generate = n.text
		d.Drawn = true
	case n.kind == scalar:
		d.Name = n.text
	case generator != nil:
		err = v.generated(study, &d, k, n, generator)
	default:
		maps.Copy(k, v.fileKeys(&d))
		k["task"] = study.taskSetter(&d)
		err = k.read(n, "data set key")
	}
	if err != nil {
		return d, err
	}
	if d.Path == "" && d.From == "" && d.Generate == "" {
		if d.Name == "" {
			return d, n.errorf("a data set needs `path`, `from` or `generate`; keep all its keys under one dash, as in `- {path: my.csv, label: species}`")
		}
		if !slices.Contains(v.Catalogue, d.Name) {
			return d, n.errorf("unknown data set %q %s; for your own, give `path` or `generate`", d.Name, phrase.Hint(d.Name, v.Catalogue))
		}
		d.From = d.Name
	}
	if d.LabelKey != "" && (d.Path == "" || d.LabelPath == "") {
		return d, n.get("label_key").errorf("`label_key` joins the labels in `label_path` to the rows in `path`; give both")
	}
	if d.Name == "" && d.Path != "" {
		d.Name = NameAfter(d.Path)
	} else if d.Name == "" {
		d.Name = d.From + d.Generate
	}
	return d, nil
}

func (v Vocabulary) fileKeys(d *Dataset) keys {
	return keys{
		"from": text(&d.From, v.Catalogue...),
		"path": text(&d.Path), "test_path": text(&d.TestPath), "format": text(&d.Format, v.Formats...),
		"label": text(&d.Label), "group": text(&d.Group),
		"missing":  text(&d.Missing, FillMissing, DropMissing, RefuseMissing),
		"generate": nil, // listed for the sake of hints
		"drop":     texts(&d.Drop), "keep": texts(&d.Keep),
		"label_path": text(&d.LabelPath), "test_label_path": text(&d.TestLabelPath),
		"label_key": text(&d.LabelKey), "transpose": boolean(&d.Transpose),
		"delimiter": text(&d.Delimiter, v.Delimiters...), "decimal": text(&d.Decimal, v.Decimals...), "sheet": text(&d.Sheet),
		"header": func(_ string, n *node) (err error) {
			if d.Header, err = parseHeader(n.text); err != nil {
				return n.errorf("%v", err)
			}
			return nil
		},
	}
}

// parseHeader reads a value for Dataset.Header.
func parseHeader(text string) (int, error) {
	if line, err := strconv.Atoi(text); err == nil && line >= 1 {
		return line, nil
	}
	switch given, _ := (Param{Type: table.Bool}).canonical(text); given {
	case "true":
		return HasHeader, nil
	case "false":
		return NoHeader, nil
	}
	return 0, errors.New("header must be true, false or the line of the column names, counted from 1")
}

// generatorsOf leaves the tables of classes to the studies that classify.
func (v Vocabulary) generatorsOf(study Study) []string {
	if study.Regression {
		return study.Drawn
	}
	return append(slices.Sorted(maps.Keys(v.Generators)), study.Drawn...)
}

func (v Vocabulary) generated(study Study, d *Dataset, k keys, n, generator *node) error {
	own := v.generatorsOf(study)
	for _, other := range v.Studies {
		if !slices.Contains(own, generator.text) && slices.Contains(v.generatorsOf(other), generator.text) {
			return generator.errorf("the generator %s belongs to the study %s; set `study: %[2]s`, or choose among %s", generator.text, other.Name, strings.Join(own, ", "))
		}
	}
	k["generate"] = text(&d.Generate, own...)
	if err := k["generate"]("generator", generator); err != nil {
		return err
	}
	d.Drawn = slices.Contains(study.Drawn, d.Generate)
	if d.Drawn {
		for _, f := range n.fields {
			if k[f.key.text] == nil {
				return f.key.errorf("%s data takes only `name` and `params`, and not %q; its sizes and settings go under `params`", d.Generate, f.key.text)
			}
		}
		return k.read(n, d.Generate+" key")
	}
	d.Settings = map[string]int{}
	for _, p := range v.Generators[d.Generate] {
		store := func(s string) { d.Settings[p.Name], _ = strconv.Atoi(s) }
		store(p.Default[0])
		k[p.Name] = one(p, store)
	}
	return k.read(n, d.Generate+" key")
}

// Only narrows the sweep to the named data sets.
func (s *Spec) Only(names []string) error {
	for _, name := range names {
		if !slices.Contains(s.DatasetNames(), name) {
			return fmt.Errorf("the sweep has no data set %q %s", name, phrase.Hint(name, s.DatasetNames()))
		}
	}
	s.Datasets = slices.DeleteFunc(s.Datasets, func(d Dataset) bool { return !slices.Contains(names, d.Name) })
	if e := s.Explain; e != nil && len(e.Datasets) > 0 {
		e.Datasets = slices.DeleteFunc(e.Datasets, func(name string) bool { return !slices.Contains(names, name) })
		if len(e.Datasets) == 0 {
			s.Explain = nil
			s.Notes = append(s.Notes, "explain has no effect: it names none of the chosen data sets")
		}
	}
	return nil
}

// DatasetNames returns the names in the sweep's order.
func (s *Spec) DatasetNames() (names []string) {
	for _, d := range s.Datasets {
		names = append(names, d.Name)
	}
	return names
}
