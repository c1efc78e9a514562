package artifacts

import (
	"context"
	"errors"
	"fmt"
	"io"
)

// RangeGetter is a Store that can fetch a part of an object, as those from Open can.
type RangeGetter interface {
	Store
	// GetRange returns length bytes from an offset, or fewer where the object ends
	// first. With the offset FromEnd, it returns the object's last bytes.
	// The length is above 0. An absent object is an ErrNotFound.
	GetRange(ctx context.Context, key string, offset, length int64) ([]byte, error)
}

// FromEnd is the offset of a range that ends where its object does.
const FromEnd = -1

// GetRange is RangeGetter.GetRange for any store. One that has no range reads
// sends the object from its start.
func GetRange(ctx context.Context, s Store, key string, offset, length int64) ([]byte, error) {
	if ranged, ok := s.(RangeGetter); ok {
		return ranged.GetRange(ctx, key, offset, length)
	}
	return cutRange(ctx, s, key, offset, length)
}

func cutRange(ctx context.Context, s Store, key string, offset, length int64) ([]byte, error) {
	r, size, err := s.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if offset == FromEnd {
		offset = max(0, size-length)
	}
	offset = min(offset, size)
	content := make([]byte, min(length, size-offset))
	if file, seeks := r.(io.Seeker); seeks {
		_, err = file.Seek(offset, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, r, offset)
	}
	_, readErr := io.ReadFull(r, content)
	if err := errors.Join(err, readErr); err != nil {
		return nil, fmt.Errorf("reading %s: %w", Locate(s, key), err)
	}
	return content, nil
}
