package report

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN_]+`)

// WriteFigures writes each figure as SVG and PDF into a folder, and returns how many figures there are.
func (r *Report) WriteFigures(dir string) (count int, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return 0, err
	}
	taken := map[string]bool{"": true}
	for i, s := range r.sections {
		prefix := strings.Trim(unsafeInFileName.ReplaceAllString(s.info.Name, "-"), "-")
		for taken[strings.ToLower(prefix)] {
			prefix = fmt.Sprint(prefix, i+1)
		}
		taken[strings.ToLower(prefix)] = true
		for _, f := range slices.Concat(s.figures(), s.explanationFigures()) {
			var pdf bytes.Buffer
			if err := f.WritePDF(&pdf); err != nil {
				return count, err
			}
			for extension, content := range map[string][]byte{".svg": f.SVG(), ".pdf": pdf.Bytes()} {
				if err := os.WriteFile(filepath.Join(dir, prefix+"-"+f.name+extension), content, 0o666); err != nil {
					return count, err
				}
			}
			count++
		}
	}
	return count, nil
}
