package dataset

import (
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/phrase"
)

// joinLabels gives each row of a frame the label that another frame has under the same key.
// The group comes from there too, unless the data has its own.
func joinLabels(f, labelFile *format.Frame, o format.Options) error {
	data, err := join([]*format.Frame{f}, nil)
	if err != nil {
		return err
	}
	labels, err := join([]*format.Frame{labelFile}, nil)
	if err != nil {
		return err
	}
	theirKey, err := labels.keyColumn(o.Key)
	if err != nil {
		return err
	}
	ourKey, err := data.keyColumn(o.Key)
	if err != nil {
		return withTransposeHint(err, data, labels, theirKey)
	}
	columns, err := labels.joinedColumns(data, theirKey, o)
	if err != nil {
		return err
	}
	matches, err := data.matchKeys(ourKey, labels, theirKey, columns)
	if err != nil {
		return err
	}

	f.Notes = data.info.Notes
	f.KeyName = data.names[ourKey]
	for _, column := range columns {
		cells := slices.Repeat([]float64{format.Missing}, len(matches))
		for i, match := range matches {
			if match != nil {
				cells[i] = match[column]
			}
		}
		f.AddColumn(labels.names[column], cells)
	}
	f.Label = f.Width - 1
	f.LabelName = labels.names[columns[len(columns)-1]]
	f.Unlabelled = false
	return nil
}

// keyColumn also accepts the first column without a name, in which R and pandas write the rows' names.
func (s *sheet) keyColumn(key string) (int, error) {
	if s.KeyName != "" {
		return slices.Index(s.names, s.KeyName), nil
	}
	column, err := s.column("label_key", key)
	if err != nil && s.Names != nil && (s.Names[0] == "" || indexName.MatchString(s.Names[0])) {
		return 0, nil
	}
	return column, err
}

func withTransposeHint(err error, data, labels *sheet, key int) error {
	namesAColumn := func(row []float64) bool { return slices.Contains(data.Names, labels.Texts.String(row[key])) }
	if slices.ContainsFunc(labels.rows[:min(len(labels.rows), 10)], namesAColumn) {
		return errorf("%v\n  its columns are named like the keys of %s; if they are the samples, set `transpose: true` or --transpose", err, labels.File)
	}
	return err
}

// joinedColumns returns the columns of a file of labels that join the data: any group, and then the label.
func (s *sheet) joinedColumns(data *sheet, key int, o format.Options) (columns []int, err error) {
	s.taken[key] = true
	if _, absent := data.column("group", o.Group); o.Group != "" && absent != nil {
		if group, err := s.column("group", o.Group); err == nil {
			s.taken[group] = true
			columns = append(columns, group)
		}
	}
	label, err := s.chooseLabel(o.Label)
	switch {
	case err != nil:
		return nil, err
	case s.taken[label]:
		return nil, errorf("%s: the label %q is also named by `label_key` or `group`; name another column there, or choose another label", s.File, s.names[label])
	case slices.Contains(data.Names, s.names[label]):
		return nil, errorf("%s and %s both have %q; remove it from one of them, or leave out `label_path` and `label_key`", data.File, s.File, s.names[label])
	}
	s.taken[label] = true

	var unused []string
	for j, name := range s.names {
		if !s.taken[j] {
			unused = append(unused, name)
		}
	}
	if unused != nil && o.Label == "" && !slices.Contains(format.LabelNames, strings.ToLower(s.names[label])) {
		return nil, errorf("%s has several columns that could be the label, %s; name one with `label` or --label", s.File, QuoteSome(append(unused, s.names[label])))
	}
	data.info.notef("joined the label %q on %q", s.names[label], s.names[key])
	if unused != nil {
		data.info.notef("made no use of %s in %s", QuoteSome(unused), s.File)
	}
	return append(columns, label), nil
}

// matchKeys returns the row of the labels that belongs to each of the data's, or nil where there is none.
func (s *sheet) matchKeys(key int, labels *sheet, theirKey int, columns []int) ([][]float64, error) {
	if err := labels.checkKeys(theirKey, columns); err != nil {
		return nil, err
	}
	ours := s.values(key)
	theirs := labels.values(theirKey)
	alike := theirs.byLikeness()
	var respelt, unmatched []string
	rowOf := map[uint64][]float64{}
	for _, v := range ours.all {
		if same := theirs.byCell[cellKey(v.cell)]; same != nil {
			rowOf[cellKey(v.cell)] = labels.rows[same.firstRow]
		} else if like := alike[likeness(v.text)]; len(like) == 1 && ours.byCell[cellKey(like[0].cell)] == nil {
			rowOf[cellKey(v.cell)] = labels.rows[like[0].firstRow]
			respelt = append(respelt, v.text)
		} else {
			unmatched = append(unmatched, v.text)
		}
	}
	if len(rowOf) == 0 {
		return nil, errorf("%s and %s share no key: the first has %s, and the second %s; check `label_key`",
			s.File, labels.File, ours.quoteSome(), theirs.quoteSome())
	}
	if respelt != nil {
		s.info.notef("matched %s that %s spells otherwise: %s", phrase.Count(len(respelt), "key"), labels.File, QuoteSome(respelt))
	}
	if unmatched != nil {
		s.info.notef("%s lacks %s: %s", labels.File, phrase.Count(len(unmatched), "key"), QuoteSome(unmatched))
	}

	matches := make([][]float64, len(s.rows))
	for i, row := range s.rows {
		matches[i] = rowOf[cellKey(row[key])]
	}
	return matches, nil
}

// checkKeys refuses a key that has two rows which differ in any of some columns.
func (s *sheet) checkKeys(key int, columns []int) error {
	keys := s.values(key)
	for i, row := range s.rows {
		if format.IsMissing(row[key]) {
			continue
		}
		first := keys.byCell[cellKey(row[key])]
		for _, j := range columns {
			if earlier := s.rows[first.firstRow][j]; cellKey(earlier) != cellKey(row[j]) {
				return errorf("%s: the key %q has %q here, and %q in an earlier row; remove one of them",
					s.where(i, j), first.text, s.Texts.String(row[j]), s.Texts.String(earlier))
			}
		}
	}
	return nil
}

// leaveOutKey keeps the column that names the rows from being a feature.
func (s *sheet) leaveOutKey(keep map[int]bool) {
	key := slices.Index(s.names, s.KeyName)
	if key < 0 || s.taken[key] || keep[key] {
		return
	}
	s.taken[key] = true
	s.info.notef("left out %q: %s", s.KeyName, s.whyIdentifier(key))
}
