package archive

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Neither can fail with these options.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder { return newEncoder() })
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(4<<30))
		return d
	})
)

func newEncoder(more ...zstd.EOption) *zstd.Encoder {
	options := []zstd.EOption{zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1 << 20), zstd.WithZeroFrames(true)}
	e, _ := zstd.NewWriter(nil, append(options, more...)...)
	return e
}

// Compress returns text as a Zstandard frame, which has a checksum of its own.
func Compress(text []byte) []byte { return encoder().EncodeAll(text, nil) }

// Decompress is the inverse of Compress, and reports whether the frame was sound.
func Decompress(frame []byte) (text []byte, sound bool) {
	text, err := decoder().DecodeAll(frame, nil)
	return text, err == nil && len(frame) > 0
}

// CompressStream is Compress for a text that is too long to hold, which write produces.
func CompressStream(write func(io.Writer) error) ([]byte, error) {
	var frame bytes.Buffer
	w := streamEncoders.Get().(*zstd.Encoder)
	defer streamEncoders.Put(w)
	w.Reset(&frame)
	err := errors.Join(write(w), w.Close())
	return frame.Bytes(), err
}

// An encoder takes megabytes to set up, and a search writes many chunks a second.
var streamEncoders = sync.Pool{New: func() any { return newEncoder(zstd.WithEncoderConcurrency(1)) }}

// DecompressStream is Decompress for a text that is too long to hold, which read consumes.
func DecompressStream(frame []byte, read func(io.Reader) error) error {
	r, err := zstd.NewReader(bytes.NewReader(frame), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer r.Close()
	return read(r)
}
