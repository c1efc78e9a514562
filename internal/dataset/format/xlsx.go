package format

import (
	"io"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/pcsweep/pcsweep/internal/phrase"
)

const sampledSheetRows = 500

// readXLSX reads one sheet as a CSV file saved from it would be read, but with
// numbers at full precision.
func readXLSX(in *input, f *Frame, o Options) error {
	return throughLibrary(f, func() error {
		if _, err := members(in); err != nil { // for the limits
			return err
		}
		book, err := excelize.OpenReader(io.NewSectionReader(in.file, 0, in.file.Size()), excelize.Options{UnzipSizeLimit: maxUnpackedBytes})
		if err != nil {
			return err
		}
		defer book.Close()
		s, err := chooseSheet(book, f, o.Sheet)
		if err != nil {
			return err
		}
		f.Format = "Excel sheet " + strconv.Quote(s.name)
		if s.rows, err = book.Rows(s.name); err != nil {
			return err
		}
		defer s.rows.Close()
		s.line, o.Decimal = 0, "point"
		err = readRecords(f, s.sample, s.next, o)
		if n := len(f.Lines); n > 0 && o.Known != nil && f.Lines[n-1]-f.Lines[0] >= n {
			f.notef("skipped %s between the data", phrase.Count(f.Lines[n-1]-f.Lines[0]+1-n, "row"))
		}
		return err
	})
}

// sheet reads a worksheet's rows as records.
type sheet struct {
	name   string
	rows   *excelize.Rows
	line   int
	sample []*record
	cells  int // in the sample
	width  int
	// A workbook stores dates and booleans as numbers; only the format tells.
	dates, booleans map[int]bool
}

var shownAsDate = regexp.MustCompile(`(?i)\d[-/]\d|\d\.\d+\.\d|\d:\d\d|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec`)

// chooseSheet takes the sheet that was named, or else the visible one with the most in it.
func chooseSheet(book *excelize.File, f *Frame, given string) (best *sheet, err error) {
	names := book.GetSheetList()
	if given != "" && !slices.Contains(names, given) {
		return nil, Errorf("%s has no sheet %q %s", f.File, given, phrase.Hint(given, names))
	}
	filled := 0
	for _, name := range names {
		if visible, _ := book.GetSheetVisible(name); given != name && (given != "" || !visible) {
			continue
		}
		s := &sheet{name: name, dates: map[int]bool{}, booleans: map[int]bool{}}
		if err := s.study(book); err != nil {
			return nil, err
		}
		if s.cells > 0 {
			filled++
		}
		if best == nil || s.cells > best.cells {
			best = s
		}
	}
	if filled == 0 {
		return nil, Errorf("%s has no data", f.File)
	} else if filled > 1 {
		f.notef("read the sheet %q, the fullest of %d; `sheet` chooses another", best.name, filled)
	}
	return best, nil
}

// study reads the first rows twice: as they are shown, and as they are stored.
func (s *sheet) study(book *excelize.File) (err error) {
	shown, err := book.Rows(s.name)
	if err != nil {
		return err
	}
	defer shown.Close()
	if s.rows, err = book.Rows(s.name); err != nil {
		return err
	}
	defer s.rows.Close()
	var stored [][]string
	for len(stored) < sampledSheetRows && s.rows.Next() && shown.Next() {
		raw, err := s.rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return err
		}
		texts, err := shown.Columns()
		if err != nil {
			return err
		}
		for j, text := range texts[:min(len(texts), len(raw))] {
			if _, isNumber := plainNumber([]byte(raw[j]), '.'); isNumber && !IsNumberWith(text, '.') {
				s.dates[j] = s.dates[j] || shownAsDate.MatchString(text)
				s.booleans[j] = s.booleans[j] || text == "TRUE" || text == "FALSE"
			}
		}
		stored = append(stored, raw)
		s.width = max(s.width, len(raw))
		s.cells += len(raw)
	}
	for _, raw := range stored {
		if r := s.record(raw); r.filled() > 0 {
			s.sample = append(s.sample, r)
		}
	}
	return nil
}

func (s *sheet) next() (*record, error) {
	for s.rows.Next() {
		raw, err := s.rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		if r := s.record(raw); r.filled() > 0 {
			return r, nil
		}
	}
	if err := s.rows.Error(); err != nil {
		return nil, err
	}
	return nil, io.EOF
}

// record pads a row, since a sheet stores no empty cells at its end.
func (s *sheet) record(raw []string) *record {
	s.line++
	r := &record{line: s.line, fields: make([][]byte, max(s.width, len(raw)))}
	for j, text := range raw {
		switch x, isNumber := plainNumber([]byte(text), '.'); {
		case isNumber && s.dates[j]:
			moment, _ := excelize.ExcelDateToTime(x, false) // only its being a date matters
			text = moment.Format(time.DateTime)
		case isNumber && s.booleans[j] && (x == 0 || x == 1):
			text = strconv.FormatBool(x == 1)
		}
		r.fields[j] = []byte(tidy([]byte(text)))
	}
	r.comment = len(raw) > 0 && isComment(r.fields[0])
	return r
}
