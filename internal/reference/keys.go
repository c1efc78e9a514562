package reference

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

const keysIntroduction = "Every key that a [sweep file](../sweep-file.md) may have. The names under `params` are in [Parameters and metrics](parameters.md).\n" +
	"A key with no default is unset unless you give it. A list holds values of the key's other types."

// section is a mapping of the sweep file, which the schema gives a title.
type section struct {
	title string
	keys  map[string]*key
}

// key holds its type and its default by study, since these may differ.
type key struct {
	meaning  string
	studies  []string
	forms    map[string][]string
	defaults map[string]string
}

// outline gathers the sections of all studies. The first is the top level.
type outline struct {
	root     *schema
	sections []*section
}

func keysPage(vocabulary sweep.Vocabulary) (string, error) {
	root, err := readSchema(vocabulary.Schema())
	if err != nil {
		return "", err
	}
	o := &outline{root: root}
	for i, study := range vocabulary.Studies {
		o.visit(root.AllOf[i].Then, study.Name)
	}

	p := newPage("Keys of the sweep file")
	p.add(keysIntroduction)
	for _, s := range o.sorted() {
		if err := s.addTo(p, len(vocabulary.Studies)); err != nil {
			return "", err
		}
	}
	return p.String(), nil
}

// sorted starts with the top level, goes on to the mappings under single keys, and ends with those that stand in many places.
func (o *outline) sorted() []*section {
	group := func(s *section) int {
		switch {
		case s == o.sections[0]:
			return 0
		case underKey(s.title):
			return 1
		}
		return 2
	}
	return slices.SortedFunc(slices.Values(o.sections), func(a, b *section) int {
		return cmp.Or(group(a)-group(b), strings.Compare(anchor(a.title), anchor(b.title)))
	})
}

// addTo writes a table of the keys that all studies have, and then one for each smaller set of studies.
func (s *section) addTo(p *page, allStudies int) error {
	tables := map[string][][]string{} // by caption
	for _, name := range slices.Sorted(maps.Keys(s.keys)) {
		k := s.keys[name]
		if k.meaning == "" {
			return fmt.Errorf("the key %s under %s has no help in the schema", name, s.title)
		}
		caption := ""
		if len(k.studies) < allStudies {
			caption = "Only in the study " + either(codes(k.studies)) + ":"
		}
		tables[caption] = append(tables[caption], k.row(name))
	}

	p.add("## " + s.title)
	for _, caption := range slices.Sorted(maps.Keys(tables)) {
		if caption != "" {
			p.add(caption)
		}
		p.addTable([]string{"Key", "Type", "Default", "Meaning"}, tables[caption])
	}
	return nil
}

// visit finds the sections at and below a part of one study's schema.
func (o *outline) visit(s *schema, study string) {
	if s == nil {
		return
	}
	s = s.resolve(o.root)
	if s.Title != "" {
		o.addKeys(s, study)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		o.visit(s.Properties[name], study)
	}
	for _, form := range s.AnyOf {
		o.visit(form, study)
	}
	o.visit(s.Items, study)
	o.visit(s.AdditionalProperties, study)
}

func (o *outline) addKeys(mapping *schema, study string) {
	s := o.section(mapping.Title)
	for name, property := range mapping.Properties {
		meaning, byDefault, _ := strings.Cut(property.Description, sweep.DefaultLabel)
		if slices.Contains(mapping.Required, name) {
			byDefault = "required"
		}
		if property.Manual != "" {
			meaning += " " + link("More", "../"+property.Manual)
		}
		if s.keys[name] == nil {
			s.keys[name] = &key{meaning: meaning, forms: map[string][]string{}, defaults: map[string]string{}}
		}
		k := s.keys[name]
		k.studies = union(k.studies, []string{study})
		k.forms[study] = union(k.forms[study], property.forms(o.root))
		k.defaults[study] = strings.TrimSuffix(byDefault, ".")
	}
}

func (o *outline) section(title string) *section {
	for _, s := range o.sections {
		if s.title == title {
			return s
		}
	}
	s := &section{title: title, keys: map[string]*key{}}
	o.sections = append(o.sections, s)
	return s
}

func (k *key) row(name string) []string {
	forms := k.byStudy(func(study string) string { return either(k.forms[study]) })
	byDefault := k.byStudy(func(study string) string { return k.defaults[study] })
	return []string{code(name), forms, byDefault, strings.TrimSuffix(k.meaning, ".")}
}

// byStudy names the studies only where they disagree.
func (k *key) byStudy(cellOf func(study string) string) string {
	var cells []string
	studies := map[string][]string{}
	for _, study := range k.studies {
		cell := cellOf(study)
		cells = union(cells, []string{cell})
		studies[cell] = append(studies[cell], study)
	}
	if len(cells) == 1 {
		return cells[0]
	}
	var lines []string
	for _, cell := range cells {
		lines = append(lines, "**"+strings.Join(studies[cell], ", ")+":** "+cmp.Or(cell, "none"))
	}
	return strings.Join(lines, "<br>")
}
