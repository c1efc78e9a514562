package sweep

import (
	"errors"
	"maps"
	"slices"

	"github.com/pcsweep/pcsweep/internal/phrase"
)

// checkPlaces refuses keys that belong at another level of the file, for which a
// list of this level's keys would be no help. k has the keys of the top level.
func (v Vocabulary) checkPlaces(study Study, k keys, root *node) error {
	isParam := func(name string) bool {
		return slices.ContainsFunc(study.Params, func(p Param) bool { return p.Name == name })
	}
	keyNames := slices.Sorted(maps.Keys(k))
	datasetKeys := v.fileKeys(&Dataset{})
	params := root.get("params")
	emptyParams := params != nil && params.kind == null
	var faults []error
	for _, f := range root.fields {
		name := f.key.text
		fromFlag := f.key.at.line == 0
		switch {
		case k[name] != nil:
		case isParam(name) && fromFlag:
			faults = append(faults, f.key.errorf("unknown key %q; it is a parameter, so write params.%[1]s", name))
		case isParam(name):
			faults = append(faults, f.key.errorf("unknown key %q; it is a parameter, so indent it under `params:`", name))
		case datasetKeys[name] != nil:
			faults = append(faults, f.key.errorf("unknown key %q; it belongs to a data set, as in `datasets: [{path: my.csv, label: species}]`", name))
		case fromFlag && phrase.Suggest(name, keyNames) == "":
			faults = append(faults, f.key.errorf("unknown key %q %s; for a parameter that the file lacks, write params.NAME", name, phrase.Hint("", keyNames)))
		case emptyParams && f.key.at.line == params.at.line+1:
			faults = append(faults, f.key.errorf("unknown key %q; if it is a parameter, indent it under `params:`", name))
		}
	}
	if len(study.Params) == 0 { // the file may then name its parameters freely
		return errors.Join(faults...)
	}
	for _, f := range root.find("params").fields {
		if name := f.key.text; k[name] != nil && !isParam(name) {
			faults = append(faults, f.key.errorf("unknown parameter %q; it is a key of the sweep, so move it out of `params`", name))
		}
	}
	return errors.Join(faults...)
}
