package inventory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
)

// Findings is what a check of a store has found.
type Findings struct {
	// Checked is the size of the store, and Records counts those in its segments.
	Checked Size `json:"checked"`
	Records int  `json:"records"`
	// Problems has a line for each damaged object, and for each run that has lost results.
	Problems []string `json:"problems"`
	// Repaired has a line for each damaged object that was deleted, or rewritten without the damage.
	Repaired []string `json:"repaired"`
}

type checker struct {
	*Inventory
	repair bool

	mu       sync.Mutex
	findings Findings
}

// Check reads all of a store, verifies every checksum, and rebuilds the index from the
// segments. With repair, it also deletes what is damaged and can be made again.
func Check(ctx context.Context, store artifacts.Store, repair bool) (*Findings, error) {
	v, err := list(ctx, &repo.Repo{Store: store})
	if err != nil {
		return nil, err
	}
	if err := v.listRecords(ctx); err != nil {
		return nil, err
	}
	c := &checker{Inventory: v, repair: repair, findings: Findings{Checked: v.Total, Problems: []string{}, Repaired: []string{}}}
	for _, step := range []func(context.Context) error{c.checkPartitions, c.checkObjects, c.checkRuns} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	slices.Sort(c.findings.Problems)
	slices.Sort(c.findings.Repaired)
	return &c.findings, nil
}

func (c *checker) report(repaired bool, format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	lines := &c.findings.Problems
	if repaired {
		lines = &c.findings.Repaired
	}
	*lines = append(*lines, fmt.Sprintf(format, args...))
}

func (c *checker) checkPartitions(ctx context.Context) error {
	for _, p := range c.partitions {
		e := &edit{Partition: p.Partition, replaced: map[segment.Name][]segment.Entry{}}
		if err := parallel.Each(len(p.segments), func(i int) error { return c.checkSegment(ctx, p.segments[i], e) }); err != nil {
			return err
		}
		if err := e.apply(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) checkSegment(ctx context.Context, s *segmentFile, e *edit) error {
	var entries []segment.Entry
	for _, r := range s.records {
		entries = append(entries, r.Entry)
	}
	if s.unreadable { // the index may still know where its records lie
		var err error
		if entries, err = s.partition.Indexed(ctx, s.name); err != nil {
			return err
		}
	}
	contents, err := s.partition.Read(ctx, entries)
	if err != nil {
		return err
	}
	var sound, withdrawn []segment.Entry
	for i, entry := range entries {
		if contents[i] != nil {
			sound = append(sound, entry)
		} else {
			withdrawn = append(withdrawn, entry.Withdrawal())
		}
	}
	damaged := s.unreadable || withdrawn != nil
	if s.unreadable {
		c.report(c.repair, "%s has a damaged table of contents", s.keys[0])
	} else if damaged {
		c.report(c.repair, "%s has %s, such as %s", s.keys[0], phrase.Count(len(withdrawn), "damaged record"), withdrawn[0].Key)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.findings.Records += len(entries)
	e.added = append(append(e.added, sound...), withdrawn...)
	if damaged && c.repair {
		e.replaced[s.name] = sound
	}
	return nil
}

func (c *checker) checkObjects(ctx context.Context) error {
	var keys []string
	for _, i := range c.items {
		keys = append(keys, i.keys...)
	}
	return parallel.Each(len(keys), func(i int) error {
		key := keys[i]
		err := unlessGone(c.checkObject(ctx, key))
		if !errors.Is(err, artifacts.ErrDamaged) {
			return err
		}
		// Only its author could write a run or a schedule again.
		deleted := c.repair && artifacts.PlaceOf(key).Sweep == ""
		c.report(deleted, "%s is damaged", key)
		if deleted {
			return c.repo.Store.Delete(ctx, key)
		}
		return nil
	})
}

func (c *checker) checkObject(ctx context.Context, key string) error {
	place := artifacts.PlaceOf(key)
	run := artifacts.RunKeys(place.Item)
	folder := path.Dir(key)
	switch {
	case key == artifacts.FileKey(path.Base(key)):
		return c.repo.CheckFile(ctx, path.Base(key))
	case folder == artifacts.OutputsFolder(path.Base(folder)): // it is not deleted, since no trial would make it again
		err := c.repo.CopyChecked(ctx, key, path.Base(key), io.Discard)
		if errors.Is(err, artifacts.ErrDamaged) {
			c.report(false, "%s, an output of a trial, is damaged; `pcsweep run --recompute` makes it again", key)
			return nil
		}
		return err
	case key == run.Checksums():
		return c.checkTables(ctx, run)
	case place.Run == "" && place.Sweep != "", key == run.Manifest(), key == run.Outcome(), folder == path.Dir(run.Dataset(0)), folder == run.Requests():
		return artifacts.ReadJSON(ctx, c.repo.Store, key, new(json.RawMessage))
	case strings.HasSuffix(key, ".arrows") && (place.Run == "" || path.Dir(folder) == path.Dir(run.Journal(0))):
		return artifacts.CheckBundle(ctx, c.repo.Store, key)
	}
	return nil // it has been checked with its partition, or is short-lived, or the user's own
}

func (c *checker) checkTables(ctx context.Context, run artifacts.RunKeys) error {
	var stored struct {
		SHA256 map[string]string `json:"sha256"`
	}
	if err := artifacts.ReadJSON(ctx, c.repo.Store, run.Checksums(), &stored); err != nil {
		return err
	}
	for name, sum := range stored.SHA256 {
		found, err := c.repo.Found(c.repo.CopyChecked(ctx, run.Table(name), sum, io.Discard))
		if err != nil {
			return err
		}
		if !found {
			c.report(false, "%s is damaged or missing; `pcsweep results` makes it anew from the trials", run.Table(name))
		}
	}
	return nil
}

func (c *checker) checkRuns(ctx context.Context) error {
	for _, s := range c.Sweeps {
		for _, id := range s.holders {
			if id == "" {
				continue
			}
			lost, err := c.lostResults(ctx, s, id)
			if _, err := c.repo.Found(err); err != nil {
				return err
			}
			if lost > 0 {
				c.report(false, "run %s of %s/%s has lost the results of %s; running the sweep again computes them", id, s.Project, s.Name, phrase.Count(lost, "trial"))
			}
		}
	}
	return nil
}

// lostResults counts the trials that a run had finished when it ended, and that cannot be read now.
func (c *checker) lostResults(ctx context.Context, s *Sweep, id string) (lost int, err error) {
	run, err := c.repo.Run(ctx, s.Project, s.Name, id)
	if err != nil {
		return 0, err
	}
	ended, err := c.repo.Ended(ctx, run)
	if ended == nil {
		return 0, err
	}
	infos, err := c.repo.Infos(ctx, run)
	if err != nil {
		return 0, err
	}
	lost = ended.Trials.Finished()
	for _, info := range infos {
		if info == nil {
			continue
		}
		part, err := c.repo.Part(ctx, run, info)
		if err != nil {
			return 0, err
		}
		if err := part.Verify(ctx, false); err != nil {
			return 0, err
		}
		counts := part.Counts()
		lost -= counts.Finished()
	}
	return lost, nil
}
