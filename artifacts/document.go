package artifacts

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
)

// Format is the version of the encodings: of documents, bundles and tables. Each carries it.
const Format = 1

// StoreFormat is the version of the store as a whole: which objects a run writes, and
// under which keys. Each run records it.
const StoreFormat = 2

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum covers the key, so that an object copied to a wrong one is refused.
func checksum(key string, content []byte) uint32 {
	return crc32.Update(crc32.Checksum([]byte(key), castagnoli), castagnoli, content)
}

// Damaged returns an ErrDamaged that names the object.
func Damaged(s Store, key string) error { return fmt.Errorf("%w: %s", ErrDamaged, Locate(s, key)) }

func checkFormat(s Store, key string, format int) error {
	if format > Format {
		return tooNew(Locate(s, key), format)
	}
	return nil
}

func tooNew(object string, format int) error {
	return fmt.Errorf("%w: %s has format %d, and this pcsweep reads up to %d; upgrade it", ErrUnusable, object, format, Format)
}

type document struct {
	Format   int             `json:"format"`
	Checksum uint32          `json:"checksum"`
	Content  json.RawMessage `json:"content"`
}

func (d *document) sum(key string) uint32 {
	var compact bytes.Buffer
	_ = json.Compact(&compact, d.Content) // it has been through the JSON codec
	return checksum(fmt.Sprint(key, d.Format), compact.Bytes())
}

// WriteJSON stores a value as a JSON document with a checksum.
func WriteJSON(ctx context.Context, s Store, key string, value any, mode Mode) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	d := document{Format: Format, Content: content}
	d.Checksum = d.sum(key)
	whole, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return write(ctx, s, key, whole, mode)
}

// ReadJSON loads what WriteJSON stored, or returns ErrNotFound or ErrDamaged.
func ReadJSON(ctx context.Context, s Store, key string, into any) error {
	whole, err := getBytes(ctx, s, key)
	if err != nil {
		return err
	}
	var d document
	if json.Unmarshal(whole, &d) != nil || d.Checksum != d.sum(key) {
		return Damaged(s, key)
	}
	if err := checkFormat(s, key, d.Format); err != nil {
		return err
	}
	return json.Unmarshal(d.Content, into)
}
