package segment

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo/archive"
)

// An index file is an archive of pages, and a record's id says which page lists it.
// So a lookup reads a few pages, however many entries there are. A page is
// compressed text, with a line KEY SEGMENT OFFSET LENGTH for each entry.
const entriesPerPage = 512

func pageOf(key Key, pages int) int { return int(crc32.ChecksumIEEE([]byte(key.ID())) % uint32(pages)) }

// indexFile is an index file that is being made.
type indexFile struct {
	frames  [][]byte // of each page
	entries int
}

func newIndexFile(entries int) *indexFile {
	return &indexFile{frames: make([][]byte, 1+entries/entriesPerPage)}
}

// fill makes the pages of some entries. All the entries of a page must come at once.
func (f *indexFile) fill(entries []Entry) {
	texts := map[int][]byte{}
	for _, e := range entries {
		page := pageOf(e.Key, len(f.frames))
		texts[page] = fmt.Appendf(texts[page], "%s %s %d %d\n", e.Key, e.Segment, e.Offset, e.Length)
	}
	for page, text := range texts {
		f.frames[page] = archive.Compress(text)
	}
	f.entries += len(entries)
}

// writeIndex stores entries as a new index file.
func (p Partition) writeIndex(ctx context.Context, entries []Entry) error {
	file := newIndexFile(len(entries))
	file.fill(entries)
	return p.storeIndex(ctx, file)
}

// storeIndex gives the file a name that starts with the number of its entries.
func (p Partition) storeIndex(ctx context.Context, file *indexFile) error {
	if file.entries == 0 {
		return nil
	}
	records := make([]archive.Record, len(file.frames))
	for i, frame := range file.frames {
		if frame == nil {
			frame = archive.Compress(nil)
		}
		records[i] = archive.Record{Name: strconv.Itoa(i), Content: frame}
	}
	name := fmt.Sprintf("%d-%s", file.entries, strings.ToLower(rand.Text()[:12]))
	_, err := archive.Write(ctx, p.Store, artifacts.IndexKey(p.ID, name), records)
	return err
}

// entriesIn returns the number of entries of the index file with a key.
func entriesIn(key string) int {
	count, _, _ := strings.Cut(key[strings.LastIndexByte(key, '/')+1:], "-")
	n, _ := strconv.Atoi(count) // only keys that start with a number are listed
	return n
}

// parsePage returns a page's entries of the wanted keys.
func parsePage(text []byte, wanted func(key []byte) bool) (entries []Entry) {
	for line := range bytes.Lines(text) {
		key, _, _ := bytes.Cut(line, []byte(" "))
		if !wanted(key) {
			continue
		}
		// The page has passed its checksum, so it has what writeIndex wrote.
		fields := strings.Fields(string(line))
		offset, _ := strconv.ParseInt(fields[2], 10, 64)
		length, _ := strconv.ParseInt(fields[3], 10, 64)
		entries = append(entries, Entry{Key(fields[0]), Name(fields[1]), archive.Span{Offset: offset, Length: length}})
	}
	return entries
}

// pages are some compressed pages of the index file with a key.
type pages struct {
	key    string
	frames [][]byte
}

// entriesOf returns the entries of the wanted keys. A damaged page is named and left out.
func (p Partition) entriesOf(some pages, wanted func(key []byte) bool) (entries []Entry) {
	for _, frame := range some.frames {
		if text, sound := archive.Decompress(frame); sound {
			entries = append(entries, parsePage(text, wanted)...)
		} else {
			p.noteIndex(some.key)
		}
	}
	return entries
}

func (p Partition) noteIndex(key string) {
	p.Note(fmt.Errorf("%w; `pcsweep store check` rebuilds the index", artifacts.Damaged(p.Store, key)))
}
