package format

import (
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/pcsweep/pcsweep/internal/phrase"
)

// signatures maps how a file starts to its format, or to words for one that is not read.
var signatures = map[string]string{
	"PAR1": "parquet", "ARROW1": "arrow", "\xff\xff\xff\xff": "arrow", "\x93NUMPY": "npy",
	"FEA1": "Feather of version 1, which is obsolete", "\xd0\xcf\x11\xe0": "an old or protected Excel workbook",
	"\x89HDF": "HDF5", "MATLAB": "a MATLAB file", "%PDF": "a PDF", "\xfd7zXZ": "packed with xz", "\x28\xb5\x2f\xfd": "packed with zstd",
	"version https://git-lfs": "a Git LFS pointer, not the data",
}

var (
	bzip2Start = regexp.MustCompile(`^BZh[1-9]1AY&SY`)
	webPage    = regexp.MustCompile(`(?i)^<(!doctype|html|\?xml)`)
	jsonStart  = regexp.MustCompile(`^(\[|\{|[\[{]\s*[\[{"].*)$`)
)

// unpack takes off any compression, and says what is inside.
func unpack(in *input) (_ *input, format string, err error) {
	const mostLayers = 3
	for range mostLayers + 1 {
		switch head := in.head(); {
		case bytes.HasPrefix(head, []byte("\x1f\x8b")):
			r, err := gzip.NewReader(in)
			if err != nil {
				return nil, "", noEOF(err)
			}
			in = in.inner(strings.TrimSuffix(in.name, ".gz"), r)
		case bzip2Start.Match(head):
			in = in.inner(strings.TrimSuffix(in.name, ".bz2"), bzip2.NewReader(in))
		case bytes.HasPrefix(head, []byte("PK\x03\x04")):
			if in, format, err = unzip(in); err != nil || format != "" {
				return in, format, err
			}
		default:
			return in, detect(in), nil
		}
	}
	return nil, "", Errorf("it is packed more than %d times over", mostLayers)
}

// members returns a zip's files, without folders and what a file manager adds.
func members(in *input) ([]*zip.File, error) {
	whole, err := in.whole()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return nil, Errorf("the zip is damaged or cut short")
	}
	var total int64
	for _, member := range archive.File { // reading fails if a member outgrows what it declares
		total += int64(min(member.UncompressedSize64, 2*maxUnpackedBytes))
		if err := checkUnpacked(total, *in.packed); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(archive.File, func(f *zip.File) bool {
		return f.FileInfo().IsDir() || strings.HasPrefix(f.Name, "__MACOSX/") || strings.HasPrefix(path.Base(f.Name), ".")
	}), nil
}

// unzip returns the one file in a zip, or the format if the zip is itself one.
func unzip(in *input) (*input, string, error) {
	files, err := members(in)
	switch {
	case err != nil:
		return nil, "", err
	case slices.ContainsFunc(files, func(f *zip.File) bool { return f.Name == "xl/workbook.xml" }):
		return in, "xlsx", nil
	case slices.ContainsFunc(files, func(f *zip.File) bool { return f.Name == "content.xml" }):
		return in, "an OpenDocument file", nil
	case len(files) > 1 && !slices.ContainsFunc(files, func(f *zip.File) bool { return path.Ext(f.Name) != ".npy" }):
		return in, "npz", nil
	case len(files) != 1:
		return nil, "", Errorf("the zip holds %s; unpack it and name one", phrase.Count(len(files), "file"))
	}
	r, err := files[0].Open()
	return in.inner(strings.ToLower(files[0].Name), r), "", err
}

// detect goes by content, since extensions such as .txt, .data and .csv say little.
func detect(in *input) string {
	head := in.head()
	for signature, format := range signatures {
		if bytes.HasPrefix(head, []byte(signature)) {
			return format
		}
	}
	switch {
	case isIDX(head):
		return "idx"
	case isCIFAR(head):
		return "cifar"
	case isBinary(head):
		return "binary data of no known format"
	}
	text, _ := io.ReadAll(newInput("", bytes.NewReader(head)).text())
	var first [][]byte
	for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		const enough = 5
		line = bytes.TrimSpace(line)
		if len(line) > 0 && !isComment(line) && len(first) < enough {
			first = append(first, line)
		}
	}
	return detectText(in.name, first)
}

func detectText(name string, first [][]byte) string {
	pairs := slices.ContainsFunc(first, func(line []byte) bool {
		const enough = 200 // the head may end in mid-line
		if end := bytes.LastIndexAny(line[:min(len(line), enough)], " \t"); len(line) > enough && end > 0 {
			line = line[:end]
		}
		return libsvmLine.Match(line)
	})
	switch {
	case len(first) == 0 && path.Ext(name) == ".arff":
		return "arff"
	case len(first) == 0:
		return "csv"
	case hasKeyword(first[0], "@relation"), hasKeyword(first[0], "@attribute"):
		return "arff"
	case webPage.Match(first[0]):
		return "a web page, not the data"
	case jsonStart.Match(first[0]):
		return "JSON"
	case pairs:
		return "libsvm"
	}
	return "csv"
}
