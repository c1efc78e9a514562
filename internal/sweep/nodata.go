package sweep

import "strings"

// NoData is the name and the kind of the one data set of a command that names none.
const NoData = "none"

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
