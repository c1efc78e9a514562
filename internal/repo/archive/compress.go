package archive

import (
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Neither can fail with these options.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20), zstd.WithZeroFrames(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(4<<30))
		return d
	})
)

// Compress returns text as a Zstandard frame, which has a checksum of its own.
func Compress(text []byte) []byte { return encoder().EncodeAll(text, nil) }

// Decompress is the inverse of Compress, and reports whether the frame was sound.
func Decompress(frame []byte) (text []byte, sound bool) {
	text, err := decoder().DecodeAll(frame, nil)
	return text, err == nil && len(frame) > 0
}
