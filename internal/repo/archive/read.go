package archive

import (
	"cmp"
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
)

// Records that lie close together are fetched with one request, since a request
// to S3 takes about as long as the transfer of a megabyte.
const (
	mostGapBytes     = 128 << 10
	mostRequestBytes = 16 << 20
)

// request is one range, and the places of the spans that lie in it.
type request struct {
	Span
	places []int
	wanted int64 // bytes
}

// Read returns the bytes at some spans of an archive, in few requests. Those of a
// span that passes the object's end are cut short, which their checksum will show.
func Read(ctx context.Context, s artifacts.Store, key string, spans []Span) ([][]byte, error) {
	contents := make([][]byte, len(spans))
	requests := coalesce(spans)
	err := parallel.Each(len(requests), func(i int) error {
		r := requests[i]
		fetched, err := artifacts.GetRange(ctx, s, key, r.Offset, r.Length)
		if err != nil {
			return err
		}
		for _, place := range r.places {
			from := min(spans[place].Offset-r.Offset, int64(len(fetched)))
			to := min(spans[place].end()-r.Offset, int64(len(fetched)))
			contents[place] = fetched[from:to:to]
			if r.wanted < r.Length/2 { // or a few records would keep all the gaps in memory
				contents[place] = slices.Clone(contents[place])
			}
		}
		return nil
	})
	return contents, err
}

func coalesce(spans []Span) (requests []*request) {
	var places []int
	for i, span := range spans {
		if span.Length > 0 {
			places = append(places, i)
		}
	}
	slices.SortFunc(places, func(a, b int) int { return cmp.Compare(spans[a].Offset, spans[b].Offset) })
	var last *request
	for _, place := range places {
		span := spans[place]
		if last == nil || span.Offset-last.end() > mostGapBytes || span.end()-last.Offset > mostRequestBytes {
			last = &request{Span: span}
			requests = append(requests, last)
		}
		last.Length = max(last.Length, span.end()-last.Offset)
		last.places = append(last.places, place)
		last.wanted += span.Length
	}
	return requests
}
