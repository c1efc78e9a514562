package repo

import (
	"context"
	"os"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
)

// spool is a store that has some ranges of another in a temporary file.
//
// Results are stored seed by seed, and walked configuration by configuration. With many seeds, each result
// of a configuration lies in another segment, and would cost a request. Copied first, a segment costs one.
type spool struct {
	artifacts.Store
	file   *os.File
	copies map[string]*spooled // by the segment's key
}

// spooled is the bytes of an object from one offset up to another, and their place in the file.
type spooled struct{ from, to, at int64 }

// worthSpooling reports whether a walk would make many more requests than there are segments.
func (p *Part) worthSpooling() bool {
	const fewestSeeds, fewestTrials = 32, 4 * mostRows
	return len(p.Spec.Seeds) >= fewestSeeds && p.Total() >= fewestTrials
}

// spoolResults copies the range of each segment that has the part's results.
func (p *Part) spoolResults(ctx context.Context) (*spool, error) {
	file, err := os.CreateTemp("", "pcsweep-results-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // where an open file can be unlinked, not even a kill leaves it behind
	s := &spool{Store: p.repo.Store, file: file, copies: p.resultRanges()}
	var keys []string
	var size int64
	for key, c := range s.copies {
		keys = append(keys, key)
		c.at = size
		size += c.to - c.from
	}
	if err := parallel.Each(len(keys), func(i int) error { return s.download(ctx, keys[i]) }); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (p *Part) resultRanges() map[string]*spooled {
	bySegment := map[segment.Name]*spooled{}
	for outcome := range p.Outcomes() {
		name := segment.Name(outcome.Segment)
		if name == "" || name == Format1 {
			continue
		}
		if bySegment[name] == nil {
			bySegment[name] = &spooled{from: outcome.Offset}
		}
		c := bySegment[name]
		c.from = min(c.from, outcome.Offset)
		c.to = max(c.to, outcome.Offset+outcome.Length)
	}
	partition := p.repo.unlisted(p.run, p.Data.Hash).partition
	byKey := map[string]*spooled{}
	for name, c := range bySegment {
		byKey[partition.Key(name)] = c
	}
	return byKey
}

// download keeps as much of a range as there is. What is lost is left for its reader to find.
func (s *spool) download(ctx context.Context, key string) error {
	const atOnce = 4 << 20
	c := s.copies[key]
	for offset := c.from; offset < c.to; offset += atOnce {
		length := min(atOnce, c.to-offset)
		content, err := artifacts.GetRange(ctx, s.Store, key, offset, length)
		if err != nil && !isLost(err) {
			return err
		}
		if int64(len(content)) < length {
			c.to = offset
			return nil
		}
		if _, err := s.file.WriteAt(content, c.at+offset-c.from); err != nil {
			return err
		}
	}
	return nil
}

// GetRange implements artifacts.RangeGetter.
func (s *spool) GetRange(ctx context.Context, key string, offset, length int64) ([]byte, error) {
	c := s.copies[key]
	if c == nil || offset < c.from || offset+length > c.to {
		return artifacts.GetRange(ctx, s.Store, key, offset, length)
	}
	content := make([]byte, length)
	_, err := s.file.ReadAt(content, c.at+offset-c.from)
	return content, err
}

func (s *spool) close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}
