// Package archive stores many small records in one object, and reads them back by
// range. Segments, index files and lists of packs are archives.
//
// An archive is its records end to end, then a table of contents, then the size of
// that table as 8 little-endian bytes. Each record must carry its own checksum.
package archive

import (
	"bytes"
	"context"
	"encoding/binary"
	"strings"

	"github.com/pcsweep/pcsweep/artifacts"
)

const (
	trailerBytes = 8
	// Open fetches this much of an archive's end, so a small one takes a single request.
	tailBytes = 256 << 10
)

// Record is some bytes with a name, which has no line break.
type Record struct {
	Name    string
	Content []byte
}

// Span is where a record lies in its archive.
type Span struct {
	Offset int64 `json:"offset"`
	Length int64 `json:"length"`
}

func (s Span) end() int64 { return s.Offset + s.Length }

// Write stores records as an archive, and returns their spans.
func Write(ctx context.Context, s artifacts.Store, key string, records []Record) ([]Span, error) {
	names := make([]string, len(records))
	spans := make([]Span, len(records))
	lengths := make([]int64, len(records))
	var size int64
	for i, r := range records {
		names[i] = r.Name
		lengths[i] = int64(len(r.Content))
		spans[i] = Span{size, lengths[i]}
		size += lengths[i]
	}
	contents, err := artifacts.EncodeBundle(key, artifacts.Bundle{"names": strings.Join(names, "\n"), "lengths": lengths})
	if err != nil {
		return nil, err
	}
	whole := make([]byte, 0, int(size)+len(contents)+trailerBytes)
	for _, r := range records {
		whole = append(whole, r.Content...)
	}
	whole = append(whole, contents...)
	whole = binary.LittleEndian.AppendUint64(whole, uint64(len(contents)))
	return spans, s.Put(ctx, key, bytes.NewReader(whole), int64(len(whole)))
}

// Archive is an opened archive. It is safe for concurrent use.
type Archive struct {
	// Names and Spans have an entry for each record.
	Names []string
	Spans []Span

	store artifacts.Store
	key   string
	// tail holds the last bytes of the records, from the offset tailFrom.
	tail     []byte
	tailFrom int64
}

// Open reads an archive's table of contents, or returns ErrNotFound or ErrDamaged.
func Open(ctx context.Context, s artifacts.Store, key string) (*Archive, error) {
	tail, contents, err := readEnd(ctx, s, key)
	if err != nil {
		return nil, err
	}
	if !artifacts.Sound(key, contents) {
		return nil, artifacts.Damaged(s, key)
	}
	b, err := artifacts.DecodeBundle(key, contents)
	if err != nil {
		return nil, err
	}
	a := &Archive{store: s, key: key, tail: tail}
	var size int64
	for _, length := range artifacts.Field[[]int64](b, "lengths") {
		a.Spans = append(a.Spans, Span{size, length})
		size += length
	}
	a.Names = strings.Split(artifacts.Field[string](b, "names"), "\n")[:len(a.Spans)]
	a.tailFrom = size - int64(len(tail))
	return a, nil
}

// readEnd returns the table of contents, and whatever came along of the records before it.
func readEnd(ctx context.Context, s artifacts.Store, key string) (tail, contents []byte, err error) {
	const mostContentsBytes = 1 << 30
	for wanted := int64(tailBytes); ; {
		end, err := artifacts.GetRange(ctx, s, key, artifacts.FromEnd, wanted)
		if err != nil {
			return nil, nil, err
		}
		if len(end) < trailerBytes {
			return nil, nil, artifacts.Damaged(s, key)
		}
		body := end[:len(end)-trailerBytes]
		size := binary.LittleEndian.Uint64(end[len(body):])
		if size <= uint64(len(body)) {
			from := len(body) - int(size)
			return body[:from], body[from:], nil
		}
		if size > mostContentsBytes || int64(len(end)) < wanted {
			return nil, nil, artifacts.Damaged(s, key)
		}
		wanted = int64(size) + trailerBytes
	}
}

// Bytes is about the memory that the opened archive holds.
func (a *Archive) Bytes() int { return len(a.tail) + 80*len(a.Spans) }

// Read returns the records with the given numbers, as the function Read does.
func (a *Archive) Read(ctx context.Context, numbers ...int) ([][]byte, error) {
	contents := make([][]byte, len(numbers))
	var far []Span
	var places []int
	for i, number := range numbers {
		span := a.Spans[number]
		if span.Offset >= a.tailFrom {
			contents[i] = a.tail[span.Offset-a.tailFrom:][:span.Length]
		} else {
			far = append(far, span)
			places = append(places, i)
		}
	}
	fetched, err := Read(ctx, a.store, a.key, far)
	for i, content := range fetched {
		contents[places[i]] = content
	}
	return contents, err
}
