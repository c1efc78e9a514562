package format

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// Limits on unpacking. Data compresses far less than a bomb does.
const (
	maxUnpackedBytes = 32 << 30
	maxRatio         = 400
	ratioFreeBytes   = 32 << 20
)

const headBytes = 64 << 10

// input is a file's content, once unpacked.
type input struct {
	*bufio.Reader
	source *sticky
	name   string // for its extension
	// file is set if the content is a whole file on disk.
	file *io.SectionReader
	// packed is how much of the outermost file stands behind what has been read.
	packed *int64
	// spooled holds the temporary files of all the inputs from one file.
	spooled *[]*os.File
}

// inner returns what an input unpacks to, within the limits.
func (in *input) inner(name string, r io.Reader) *input {
	inner := newInput(name, &bounded{r: r, packed: in.packed})
	inner.packed = in.packed
	inner.spooled = in.spooled
	return inner
}

// whole returns the content for formats that are read in any order.
func (in *input) whole() (*io.SectionReader, error) {
	if in.file != nil {
		if _, outermost := in.source.r.(*meter); outermost {
			*in.packed = in.file.Size()
		}
		return in.file, nil
	}
	f, err := os.CreateTemp("", "pcsweep-data-")
	if err != nil {
		return nil, err
	}
	*in.spooled = append(*in.spooled, f)
	size, err := io.Copy(f, in)
	in.file = io.NewSectionReader(f, 0, size)
	return in.file, err
}

func newInput(name string, r io.Reader) *input {
	source := &sticky{r: r}
	return &input{Reader: bufio.NewReaderSize(source, headBytes), source: source, name: name}
}

// sticky repeats its reader's first error, which a bufio.Reader hands out only
// once, and perhaps to a peek.
type sticky struct {
	r   io.Reader
	err error
}

func (s *sticky) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}

// failure is why the content could not be read, if it could not.
func (in *input) failure() error {
	if errors.Is(in.source.err, io.EOF) {
		return nil
	}
	return in.source.err
}

// head returns the first bytes without using them up. A failure shows at the next read.
func (in *input) head() []byte {
	head, _ := in.Peek(headBytes)
	return head
}

// text returns the content with any byte order mark removed, and UTF-16 and
// UTF-32 decoded. Windows-1252 is decoded cell by cell.
func (in *input) text() io.Reader {
	if decoder := wideDecoder(in.head()); decoder != nil {
		return transform.NewReader(in, decoder)
	}
	for bytes.HasPrefix(in.head(), []byte("\ufeff")) {
		_, _ = in.Discard(len("\ufeff")) // head has seen them
	}
	return in
}

func wideDecoder(head []byte) transform.Transformer {
	var zeros [2]int
	head = head[:min(len(head), 256)]
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewDecoder()
	case bytes.HasPrefix(head, []byte("\xff\xfe")), zeros[0] == 0 && 3*zeros[1] > len(head):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder()
	case bytes.HasPrefix(head, []byte("\xfe\xff")), zeros[1] == 0 && 3*zeros[0] > len(head):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder()
	}
	return nil
}

func isBinary(head []byte) bool {
	return wideDecoder(head) == nil && bytes.ContainsFunc(head, func(r rune) bool { return r < '\t' })
}

// meter counts what is read, reports it, and stops when the context ends.
type meter struct {
	ctx    context.Context //nolint:containedctx // a Reader has no other way to learn of it
	r      io.Reader
	read   int64
	report func(read int64)
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.r.Read(p)
	m.read += int64(n)
	if m.report != nil {
		m.report(m.read)
	}
	return n, err
}

// bounded fails once its reader has grown far beyond the packed bytes behind it.
type bounded struct {
	r        io.Reader
	packed   *int64
	unpacked int64
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.r.Read(p)
	b.unpacked += int64(n)
	if limit := checkUnpacked(b.unpacked, *b.packed); limit != nil {
		return 0, limit
	}
	return n, err
}

func checkUnpacked(unpacked, packed int64) error {
	switch {
	case unpacked > maxUnpackedBytes || unpacked < 0:
		return Errorf("it unpacks to more than the limit of %d GiB", maxUnpackedBytes>>30)
	case unpacked > ratioFreeBytes && unpacked/maxRatio > packed:
		return Errorf("it unpacks to over %d times its size, which is the limit; if it is genuine, unpack it yourself", maxRatio)
	}
	return nil
}
