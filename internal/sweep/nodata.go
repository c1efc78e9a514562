package sweep

import (
	"slices"
	"strings"
)

// NoData is the name and the kind of the one data set of a sweep that names none.
const NoData = "none"

var noDataset = Dataset{Name: NoData, Generate: NoData, Drawn: true}

func (study Study) takesNoData() bool { return slices.Equal(study.Drawn, []string{NoData}) }

// completeNoData gives the placeholder to a sweep whose study takes no data sets.
func (s *Spec) completeNoData(study Study, root *node) error {
	if !study.takesNoData() {
		return nil
	}
	if n := root.get("datasets"); n != nil {
		return n.errorf("the study %s takes no data; leave `datasets` out", study.Name)
	}
	s.Datasets = []Dataset{noDataset}
	return nil
}

// HasNoData reports whether the sweep's one data set is that placeholder, which users are not shown.
func (s *Spec) HasNoData() bool { return len(s.Datasets) == 1 && s.Datasets[0].Generate == NoData }

// ShownNotes returns some notes without the placeholder's name. A note on a data set starts with that, after any "WARNING: ".
func (s *Spec) ShownNotes(notes []string) (shown []string) {
	if !s.HasNoData() {
		return notes
	}
	const warning, name = "WARNING: ", NoData + ": "
	for _, note := range notes {
		if rest, found := strings.CutPrefix(note, warning+name); found {
			shown = append(shown, warning+rest)
		} else {
			shown = append(shown, strings.TrimPrefix(note, name))
		}
	}
	return shown
}
