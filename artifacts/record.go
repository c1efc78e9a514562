package artifacts

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
)

// A record is a bundle inside a segment. Each trial has two, and an Arrow schema for each would
// cost more than a small trial does. So a record is its fields end to end, and then a bundle's seal.
// A field is a name, a type and a value. The name and the value each follow their size, a uvarint.

// The types of a record's fields.
const (
	textField byte = iota
	bytesField
	boolField
	intField
	floatField
	int32sField
	int64sField
	float32sField
	float64sField
)

// EncodeRecord returns a bundle as a segment holds it. It decodes only under the same key.
func EncodeRecord(key string, b Bundle) ([]byte, error) {
	const perField = 48 // a guess, which spares most records a second allocation
	content := make([]byte, 0, b.Bytes()+perField*len(b)+sealBytes)
	for _, name := range slices.Sorted(maps.Keys(b)) {
		kind, value, err := encodeValue(b[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		content = appendSized(content, []byte(name))
		content = append(content, kind)
		content = appendSized(content, value)
	}
	return seal(key, content), nil
}

func appendSized(content, value []byte) []byte {
	return append(binary.AppendUvarint(content, uint64(len(value))), value...)
}

func encodeValue(value any) (kind byte, content []byte, err error) {
	switch v := value.(type) {
	case string:
		return textField, []byte(v), nil
	case []byte:
		return bytesField, v, nil
	case bool:
		content, err = binary.Append(nil, binary.LittleEndian, v)
		return boolField, content, err
	case int64:
		return intField, arrow.GetBytes([]int64{v}), nil
	case float64:
		return floatField, arrow.GetBytes([]float64{v}), nil
	case []int32:
		return int32sField, arrow.GetBytes(v), nil
	case []int64:
		return int64sField, arrow.GetBytes(v), nil
	case []float32:
		return float32sField, arrow.GetBytes(v), nil
	case []float64:
		return float64sField, arrow.GetBytes(v), nil
	}
	return 0, nil, fmt.Errorf("a bundle cannot hold a %T", value)
}

// DecodeRecord is the inverse of EncodeRecord. The bundle keeps no part of the content in memory.
func DecodeRecord(key string, content []byte) (Bundle, error) {
	if err := checkSeal(key, content); err != nil {
		return nil, err
	}
	b := Bundle{}
	for rest := content[:len(content)-sealBytes]; len(rest) > 0; {
		name, afterName, ok := cutSized(rest)
		if !ok || len(afterName) == 0 {
			return nil, fmt.Errorf("%w: %s", ErrDamaged, key)
		}
		value, afterValue, ok := cutSized(afterName[1:])
		decoded := decodeValue(afterName[0], value)
		if !ok || decoded == nil {
			return nil, fmt.Errorf("%w: %s", ErrDamaged, key)
		}
		b[string(name)] = decoded
		rest = afterValue
	}
	return b, nil
}

func cutSized(content []byte) (value, rest []byte, ok bool) {
	size, read := binary.Uvarint(content)
	if read <= 0 || size > uint64(len(content)-read) {
		return nil, nil, false
	}
	return content[read:][:size], content[read:][size:], true
}

// decodeValue returns nil for content that is no value of the type.
func decodeValue(kind byte, content []byte) any {
	switch {
	case kind == textField:
		return string(content)
	case kind == bytesField:
		return bytes.Clone(content)
	case kind == boolField && len(content) == 1:
		return content[0] != 0
	case kind == intField && len(content) == 8:
		return copyNumbers[int64](content)[0]
	case kind == floatField && len(content) == 8:
		return copyNumbers[float64](content)[0]
	case kind == int32sField:
		return copyNumbers[int32](content)
	case kind == int64sField:
		return copyNumbers[int64](content)
	case kind == float32sField:
		return copyNumbers[float32](content)
	case kind == float64sField:
		return copyNumbers[float64](content)
	}
	return nil
}

func copyNumbers[T int32 | int64 | float32 | float64](content []byte) []T {
	list := make([]T, len(content)/binary.Size(T(0)))
	copy(arrow.GetBytes(list), content)
	return list
}
