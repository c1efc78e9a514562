package dataset

import "slices"

// Encoding says how a source's columns became features, so that other rows can
// follow. Columns count from 0.
type Encoding struct {
	Columns int  `json:"columns"`
	Named   bool `json:"named,omitempty"`
	Sparse  bool `json:"sparse,omitempty"`
	// Transposed is set if the source had a column for each sample. The columns here are then its rows.
	Transposed bool `json:"transposed,omitempty"`
	Label      int  `json:"label"`
	// Unused are the columns that are neither features nor the label.
	Unused []int `json:"unused,omitempty"`
	// Text are the columns that are one-hot encoded.
	Text []Input `json:"text,omitempty"`
}

// Input is a column that a model needs. It gives one feature, or one for each category.
type Input struct {
	Column     int      `json:"column"`
	Name       string   `json:"name"`
	Categories []string `json:"categories,omitempty"`
}

func (s *sheet) recordEncoding(features []feature, label int) {
	e := &Encoding{Columns: s.Width, Named: s.Names != nil, Sparse: s.Sparse, Transposed: s.Transposed, Label: label}
	for j := range s.Width {
		if len(features) == 0 || features[0].column != j {
			if j != label {
				e.Unused = append(e.Unused, j)
			}
			continue
		}
		if features[0].categories != nil {
			e.Text = append(e.Text, Input{j, s.names[j], features[0].categories})
		}
		features = features[1:]
	}
	s.info.Encoding = e
}

// encoding takes a table that came from no file as named numbers, and then the label.
func (i *Info) encoding() *Encoding {
	if i.Encoding != nil {
		return i.Encoding
	}
	return &Encoding{Columns: len(i.FeatureNames) + 1, Named: true, Label: len(i.FeatureNames)}
}

// Inputs returns the source's columns that gave the features, in their order.
func (i *Info) Inputs() (inputs []Input) {
	e := i.encoding()
	names := i.FeatureNames
	text := e.Text
	for j := range e.Columns {
		switch _, unused := slices.BinarySearch(e.Unused, j); {
		case unused || j == e.Label:
		case len(text) > 0 && text[0].Column == j:
			inputs = append(inputs, text[0])
			names = names[len(text[0].Categories):]
			text = text[1:]
		default:
			inputs = append(inputs, Input{Column: j, Name: names[0]})
			names = names[1:]
		}
	}
	return inputs
}
