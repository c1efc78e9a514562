package inventory

import (
	"context"
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
)

// notCopied are the folders that no table or model comes from. A program's log may also hold anything that it printed.
var notCopied = []string{"logs", artifacts.CheckpointsFolder(), artifacts.StrikesFolder()}

// Copy writes what some runs need into an empty store, and nothing that only other runs do.
func Copy(ctx context.Context, from *repo.Repo, to artifacts.Store, runs ...*repo.Run) error {
	v, err := list(ctx, from)
	if err != nil {
		return err
	}
	if err := v.listRecords(ctx); err != nil {
		return err
	}
	for _, run := range runs {
		if err := v.follow(ctx, holder{&Sweep{Project: run.Project, Name: run.Name}, run.ID}); err != nil {
			return err
		}
	}
	if v.Unread != nil {
		return v.Unread[0].error
	}
	keys := []string{artifacts.StoreKey}
	for _, i := range v.items {
		folder := artifacts.PlaceOf(i.keys[0]).Folder
		inPartition := folder == artifacts.SegmentsFolder || folder == artifacts.IndexFolder
		if i.needed() && !inPartition && !slices.Contains(notCopied, folder) {
			keys = append(keys, i.keys...)
		}
	}
	for _, key := range keys {
		if err := copyObject(ctx, from.Store, to, key); err != nil {
			return err
		}
	}
	for s := range v.segments() {
		if err := s.copyNeeded(ctx, &repo.Repo{Store: to}); err != nil {
			return err
		}
	}
	return nil
}

func copyObject(ctx context.Context, from, to artifacts.Store, key string) error {
	content, size, err := from.Get(ctx, key)
	if err != nil {
		return err
	}
	defer content.Close()
	return to.Put(ctx, key, content, size)
}

// copyNeeded stores and indexes the segment's records that are needed, under a name that journals still lead to.
func (s *segmentFile) copyNeeded(ctx context.Context, to *repo.Repo) error {
	var entries []segment.Entry
	for _, r := range s.records {
		if r.needed() {
			entries = append(entries, r.Entry)
		}
	}
	if entries == nil {
		return nil
	}
	contents, err := s.partition.Read(ctx, entries)
	if err != nil {
		return err
	}
	records := make([]segment.Record, len(entries))
	for i, e := range entries {
		if contents[i] == nil {
			return fmt.Errorf("%w: %s; run the sweep again, which makes it afresh", artifacts.ErrDamaged, e.Key)
		}
		records[i] = segment.Record{Key: e.Key, Content: contents[i]}
	}
	name := s.name
	if len(records) < len(s.records) { // which moves them, as a removal does
		name = s.name.Part(records)
	}
	return to.Partition(s.partition.ID).Write(ctx, name, records)
}
